"""Making, recognising and revoking tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.utils import timezone

from jobs.errors import Refusal
from surveys.reading.text import tidy

from .models import NAME_LENGTH, Token

PREFIX = "affectmap_"  # so that one left in a repository can be told for what it is


def new_token(user: User, name: str) -> str:
    """The secret, which cannot be had again."""
    if not 0 < len(name := tidy(name)) <= NAME_LENGTH:
        raise Refusal(f"A token's name must have from 1 to {NAME_LENGTH} characters.")
    secret = PREFIX + secrets.token_urlsafe(32)
    _, is_new = Token.objects.get_or_create(user=user, name=name, defaults={"digest": _digest(secret)})
    if not is_new:
        raise Refusal(f"There is a token named “{name}” already; revoke it, or choose another name.")
    return secret


def revoke(user: User, name: str) -> None:
    if not Token.objects.filter(user=user, name=tidy(name)).delete()[0]:
        raise Refusal(f"There is no token named “{tidy(name)}”.")


def bearer_of(secret: str) -> User | None:
    """Use is noted by the day, so that reading does not queue behind SQLite's one writer."""
    token = Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if token and token.last_used != (today := timezone.localdate()):
        Token.objects.filter(pk=token.pk).update(last_used=today)
    return token.user if token else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
