"""The participant's pages. The secret in the URL is all that identifies them, so no cookie is needed."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
    JsonResponse,
    QueryDict,
)
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from surveys import media, recruiters, wording
from surveys.models import Design, Participant, Study
from surveys.models.answers import new_token
from surveys.selectors.runs import Run, place_of, repeats_of_skipped, run_of
from surveys.services import participation
from surveys.services.participation import Answer, TurnedAway

from .trial import trial_context

COOKIE = "affectmap_participant"
COOKIE_SECONDS = 30 * 24 * 3600
LONGEST_MILLISECONDS = 2**31 - 1


def public(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Open to anyone with the link, and never cached, so that Back and Reload show the present place."""

    @wraps(view)
    def uncached(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            response = view(request, **arguments)
        except Participant.DoesNotExist:
            response = _nowhere(request, "This link is no longer in use.", 410)
        except Study.DoesNotExist:  # it is deleted, but its owner may yet bring it back
            response = _nowhere(request, "This study is no longer available.", 410)
            response["Keep-Answers"] = "yes"
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return login_not_required(csrf_exempt(uncached))


@public
def welcome(request: HttpRequest, code: str) -> HttpResponse:
    """Consent. Nobody is enrolled until they agree, so link previews and refusals leave no trace."""
    if not (study := Study.objects.select_related("design").filter(code=code).first()):
        return _nowhere(request, "There is no study at this link. Please check that you copied all of it.", 404)
    design = study.design
    outside_id, remembers = (recruiters.outside_id(design, request.GET), design.recruiter != Design.Recruiter.KIOSK)
    if outside_id and (known := study.participants.filter(outside_id=outside_id).first()):
        return redirect(known)
    cookie = request.COOKIES.get(COOKIE, "") if remembers and not outside_id else ""
    returning = study.participants.filter(token=cookie).first() if cookie else None
    if "disagree" in request.POST:
        return _notice(request, study, "declined", returning=returning)
    try:
        if design.recruited and not outside_id:
            raise TurnedAway("no_id")
        if request.method == "POST":
            # The page carries the token, so agreeing twice by a double tap makes one participant.
            token = request.POST.get("token", "")
            participant = participation.enrol(
                study, token if re.fullmatch(r"[\w-]{24}", token, re.ASCII) else new_token(), outside_id
            )
        else:
            participation.free_places(study)
            return _page(request, study, "welcome", token=new_token(), returning=returning)
    except TurnedAway as reason:
        return _notice(request, study, str(reason), returning=returning)
    response = redirect(participant)
    if remembers and not outside_id:
        options: dict[str, Any] = {"httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}
        response.set_cookie(COOKIE, participant.token or "", COOKIE_SECONDS, path=request.path, **options)
    return response


@public
def participate(request: HttpRequest, token: str) -> HttpResponse:
    """Whatever comes next for this participant."""
    run = _run(token)
    if "position" in request.POST:
        return _answer(request, run)
    if "hand_over" in request.POST:
        participation.hand_over(run)
        return redirect("welcome", run.study.code)
    if request.method == "POST":
        answers = {name.removeprefix("about-"): str(request.POST[name]) for name in request.POST}
        participation.brief(run, answers)
        return HttpResponseRedirect(request.path)
    done, briefed = place_of(run)
    shunned = repeats_of_skipped(run)
    while done in shunned:
        participation.skip_repeat(run, done)
        done += 1
    if done == len(run.plan):
        return _finished(request, _participant(token))
    if not briefed and not done:
        return _page(request, run.study, "briefing", is_preview=run.is_preview)
    return _page(request, run.study, "trial", **trial_context(run, done, shunned))


@public
def image(request: HttpRequest, token: str, position: int) -> HttpResponseBase:
    if not (stimulus := _run(token).images.get(position)):
        raise Http404
    return media.respond(request, stimulus, "display")


@public
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    """This alone works in a deleted study, whose answers are still stored."""
    participant = _participant(token)
    if not participation.can_withdraw(participant):
        return _notice(request, participant.study, "ask_to_withdraw")
    if request.method != "POST":
        return _page(request, participant.study, "withdraw", participant=participant)
    participation.withdraw(participant)
    return _notice(request, participant.study, "erased", forget=token)


def ask_to_retry(request: HttpRequest) -> HttpResponse:
    """For an outage: a page that holds whatever was sent, and sends it again."""
    sent, context = request.POST.dict(), dict[str, Any](words=wording.DEFAULTS)
    if (elapsed := _read_answer(request.POST, 0).milliseconds) is not None:
        sent["milliseconds"] = str(elapsed)  # the wait is no part of the answer's time
    if token := request.resolver_match and request.resolver_match.kwargs.get("token"):
        with suppress(Error, Participant.DoesNotExist):
            design = run_of(token).study.design
            context = {"design": design, "words": design.words}
    return render(request, "participant/retry.html", context | {"sent": sent})


def _run(token: str) -> Run:
    if (run := run_of(token)).study.deleted:
        raise Study.DoesNotExist
    return run


def _participant(token: str) -> Participant:
    return Participant.objects.select_related("study__design").get(token=token)


def _answer(request: HttpRequest, run: Run) -> HttpResponse:
    """The script is told how many answers are stored; a plain form is sent on to the next image."""
    by_script = request.headers.get("Accept") == "application/json"
    answer = _read_answer(request.POST, len(run.layout))
    in_plan = 0 <= answer.position < len(run.plan)
    is_early = False
    if not by_script and (clip := run.images.get(answer.position)) and clip.seconds and answer.milliseconds is not None:
        # A plain form cannot tell whether the clip was watched, but it can tell when that was impossible.
        since_end = answer.milliseconds - round(1000 * clip.seconds)
        answer, is_early = replace(answer, milliseconds=max(0, since_end)), since_end < 0 and not answer.skipped
    if in_plan and not is_early and participation.is_complete(run, answer) and participation.record(run, answer):
        return JsonResponse({"done": answer.position + 1}) if by_script else HttpResponseRedirect(request.path)

    done, _ = place_of(run)
    incomplete = in_plan and answer.position == done and not participation.is_complete(run, answer)
    if by_script:
        status = 200 if 0 <= answer.position < done else 400 if incomplete else 409
        return JsonResponse({"done": done} | ({"incomplete": True} if incomplete else {}), status=status)
    if incomplete or (is_early and answer.position == done):
        context = trial_context(run, done, set(), answer) | {"incomplete": incomplete, "is_early": is_early}
        return _page(request, run.study, "trial", **context | {"made": request.POST.get("made", "")})
    return HttpResponseRedirect(request.path)


def _read_answer(form: QueryDict, lines: int) -> Answer:
    def number(name: str) -> int | None:
        text = form.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 16 else None

    # Without the script, the time runs from when the page was made.
    position, elapsed, made = number("position"), number("milliseconds"), number("made")
    if elapsed is None and made is not None:
        elapsed = int(time.time() * 1000) - made
    return Answer(
        position=-1 if position is None else position,
        choices=[number(f"line-{line}") or 0 for line in range(lines)],
        emotion=number("emotion"),
        skipped="skip" in form,
        milliseconds=elapsed if elapsed is not None and 0 <= elapsed <= LONGEST_MILLISECONDS else None,
    )


def _finished(request: HttpRequest, participant: Participant) -> HttpResponse:
    """The only page with the recruiter's link and code, and it exists only once every answer is stored."""
    design, context = participant.study.design, dict[str, Any]()
    if design.recruiter == Design.Recruiter.KIOSK:
        context = {"is_kiosk": True}
    elif participant.origin != Participant.Origin.PREVIEW:
        link = recruiters.return_link(design, participant.outside_id)
        context = {"link": link, "code": recruiters.completion_code(design)}
    return _page(request, participant.study, "finished", participant=participant, **context)


def _notice(request: HttpRequest, study: Study, key: str, **context: Any) -> HttpResponse:
    is_kiosk = study.design.recruiter == Design.Recruiter.KIOSK and key in {"declined", "erased", "ask_to_withdraw"}
    again = reverse("welcome", args=[study.code]) if is_kiosk else ""
    return _page(request, study, "notice", text=study.design.words[key], again=again, **context)


def _nowhere(request: HttpRequest, text: str, status: int) -> HttpResponse:
    """In English, since there is no study whose words could be used."""
    return render(request, "participant/notice.html", {"words": wording.DEFAULTS, "text": text}, status=status)


def _page(request: HttpRequest, study: Study, name: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "design": study.design, "words": study.design.words}
    return render(request, f"participant/{name}.html", context)
