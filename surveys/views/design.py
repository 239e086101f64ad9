"""The Design tab, past its images."""

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render

from surveys import planner, presets
from surveys.access import Request, member
from surveys.forms.design import QuestionsForm, RecruitingForm, TaskForm, WordsForm
from surveys.forms.studies import ScalesForm
from surveys.models import Design, Study
from surveys.selectors.participants import seconds_per_image
from surveys.selectors.studies import poles_of, ratable, scales_frozen
from surveys.services import studies


@member()
def scales(request: Request, study: Study) -> HttpResponse:
    current = poles_of(study)
    lines = [poles.name.replace("|", " | ") for poles in current]
    initial = {"scales": lines, "grades": len(study.grades) or 5, "emotions": study.emotions}
    form = ScalesForm(request.POST or None, initial=initial)
    if form.is_valid():
        studies.set_scales(study, **form.cleaned_data)
        return _saved(request)
    context = {"study": study, "form": form, "scales": current, "frozen": scales_frozen(study)}
    return render(request, "surveys/scales.html", context | {"presets": presets.SCALES, "emotions": presets.EMOTIONS})


@member()
def task(request: Request, study: Study) -> HttpResponse:
    """The planner follows the form as it is typed: htmx sends the unsaved values by GET."""
    is_draft = request.method == "GET" and "HX-Request" in request.headers
    form = TaskForm((request.GET if is_draft else request.POST) or None, instance=study.design)
    if form.is_valid() and not is_draft:
        form.save()
        return _saved(request)
    seconds = seconds_per_image(study)
    forecast = None
    if not form.errors:
        practice = study.stimuli.filter(practice=True).count()
        sizes = {"images": ratable(study).count(), "practice": practice, "scales": study.scales.count()}
        watching = ratable(study).aggregate(all=Sum("seconds", default=0))["all"] / max(1, sizes["images"])
        forecast = planner.forecast(study.design, **sizes, seconds_per_image=seconds, watching=watching)
    context = {"study": study, "form": form, "forecast": forecast, "timed": seconds}
    return render(request, "surveys/task.html#planner" if is_draft else "surveys/task.html", context)


@member()
def questions(request: Request, study: Study) -> HttpResponse:
    formset = QuestionsForm(request.POST or None, initial=study.design.questions)
    names = {question["name"] for question in study.design.questions}
    if formset.is_valid():
        asked = formset.questions()
        preset = presets.QUESTIONS.get(request.POST.get("preset", ""))
        if preset and all(question["name"] != preset["name"] for question in asked):
            asked.append(preset)
        Design.objects.filter(pk=study.pk).update(questions=asked)
        return _saved(request)
    offered = [name for name in presets.QUESTIONS if name not in names]
    return render(request, "surveys/questions.html", {"study": study, "formset": formset, "presets": offered})


@member()
def words(request: Request, study: Study) -> HttpResponse:
    form = WordsForm(request.POST or None, study.design)
    if form.is_valid():
        form.save()
        return _saved(request)
    return render(request, "surveys/words.html", {"study": study, "form": form})


@member()
def recruiting(request: Request, study: Study) -> HttpResponse:
    form = RecruitingForm(request.POST or None, instance=study.design)
    if form.is_valid():
        form.save()
        return _saved(request)
    return render(request, "surveys/recruiting.html", {"study": study, "form": form})


def _saved(request: Request) -> HttpResponse:
    messages.success(request, "Saved.")
    return redirect(request.path)
