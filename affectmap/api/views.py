"""The page on which researchers look after their tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from jobs.errors import Refusal
from surveys.access import Request

from . import tokens
from .models import NAME_LENGTH, Token


@never_cache
def token_list(request: Request) -> HttpResponse:
    context: dict[str, Any] = {"tokens": Token.objects.filter(user=request.user).order_by("pk"), "most": NAME_LENGTH}
    try:
        if "revoke" in request.POST:
            tokens.revoke(request.user, request.POST["revoke"])
            messages.info(request, "That token no longer works.")
            return redirect("tokens")
        if "name" in request.POST:
            context["secret"] = tokens.new_token(request.user, request.POST["name"])
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return render(request, "api/tokens.html", context)
