"""The site's owner, and making and using links."""

import hashlib
import secrets
from datetime import timedelta

from axes.utils import reset as lift_lockout
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from jobs.errors import Refusal
from jobs.locks import exclusively
from surveys.models import Membership, Study
from surveys.services.studies import share

from .models import Link

INVITATION_LIFE = timedelta(days=7)
OTHER_LIFE = timedelta(days=1)


@transaction.atomic
def site_owner() -> User:
    """The first administrator, who owns what the command line makes. A new one has no password yet."""
    with exclusively("owner"):
        if owner := User.objects.filter(is_superuser=True).order_by("pk").first():
            return owner
        taken = User.objects.filter(username="owner").exists()
        return User.objects.create_superuser(f"owner-{secrets.token_hex(2)}" if taken else "owner", None, None)


def account(username: str | None) -> User:
    """The account with this name; by default, the site's owner."""
    if not username:
        return site_owner()
    if user := User.objects.filter(username__iexact=username).first():
        return user
    raise Refusal(f"There is no account named “{username}”.")


@transaction.atomic
def new_link(purpose: str, user: User, study: Study | None = None, role: int | None = None) -> str:
    """The path of a new link. Unless it is an invitation, it replaces the user's earlier ones of its kind."""
    is_invitation, token = purpose == Link.Purpose.INVITE, secrets.token_urlsafe(24)
    Link.objects.filter(expires__lt=timezone.now()).delete()
    if not is_invitation:
        Link.objects.filter(purpose=purpose, user=user).delete()
    expires = timezone.now() + (INVITATION_LIFE if is_invitation else OTHER_LIFE)
    Link.objects.create(digest=_digest(token), purpose=purpose, user=user, study=study, role=role, expires=expires)
    return reverse("link", args=[token])


def password_link(user: User) -> str:
    return new_link(Link.Purpose.RESET if user.has_usable_password() else Link.Purpose.SET_UP, user)


def find_link(token: str) -> Link | None:
    return Link.objects.filter(digest=_digest(token), expires__gt=timezone.now(), user__is_active=True).first()


@transaction.atomic
def use_link(link: Link, user: User) -> bool:
    """Spend the link and save the account that it made or changed; False if it was spent a moment ago."""
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        return False
    if link.purpose != Link.Purpose.SIGN_IN:
        user.save()
        user.api_tokens.all().delete()
        lift_lockout(username=user.username)
        Link.objects.filter(user=user).exclude(purpose=Link.Purpose.INVITE).delete()
    if link.study and link.study.memberships.filter(user=link.user, role=Membership.Role.OWNER).exists():
        share(link.study, user, link.role)
    return True


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
