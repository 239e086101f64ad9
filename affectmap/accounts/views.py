"""Following a one-time link, and the People page that makes them."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from affectmap.backup.tasks import may_download
from surveys.access import Request
from surveys.links import absolute

from . import services
from .forms import AccountForm, ChangePasswordForm, InviteForm, ResetForm, SignInForm
from .models import Link


class SignIn(views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password.html"
    form_class = ChangePasswordForm
    success_url = reverse_lazy("people")
    success_message = "Your password is changed."

    def form_valid(self, form: Any) -> HttpResponse:
        form.user.api_tokens.all().delete()
        return super().form_valid(form)


@login_not_required
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    """A link that may travel by chat is spent by its form, never by a visit: chat programs visit links."""
    link = services.find_link(token)
    if link and link.purpose == Link.Purpose.SIGN_IN:
        return _finish(request, link, link.user)
    if not link:
        return _spent(request)
    form: AccountForm | ResetForm
    if link.purpose == Link.Purpose.RESET:
        form = ResetForm(link.user, request.POST or None)
    else:
        form = AccountForm(request.POST or None, instance=link.user if link.purpose == Link.Purpose.SET_UP else None)
    if form.is_valid():
        return _finish(request, link, form.save(commit=False))
    return render(request, "accounts/link.html", {"link": link, "form": form})


def _finish(request: HttpRequest, link: Link, user: User) -> HttpResponse:
    if not services.use_link(link, user):
        return _spent(request)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("studies")


def _spent(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "accounts/spent.html", status=410)
    messages.info(request, "That link has been used or has expired, but you are still signed in.")
    return redirect("studies")


@never_cache
def people(request: Request) -> HttpResponse:
    """Any researcher can invite. Only the site's owner can reset a password, or back the site up."""
    form = InviteForm(request.POST if "invite" in request.POST else None, user=request.user, initial=request.GET.dict())
    context: dict[str, Any] = {"form": form, "people": User.objects.filter(is_active=True).order_by("username")}
    if form.is_valid():
        context["invitation"] = absolute(
            request, services.new_link(Link.Purpose.INVITE, request.user, **form.cleaned_data)
        )
    elif "reset" in request.POST:
        if not request.user.is_superuser:
            raise PermissionDenied
        user = get_object_or_404(User, username=request.POST["reset"])
        context |= {"reset": absolute(request, services.password_link(user)), "reset_user": user}
    return render(request, "accounts/people.html", context | {"may_download": may_download(request.user)})
