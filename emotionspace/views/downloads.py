"""The Export tab, and each table's download."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from emotionspace import tables, tasks
from emotionspace.selectors.norms import study_norms
from emotionspace.services.results import Results
from emotionspace.tables.choosing import table_name
from jobs.tasks import start
from surveys.access import VIEW, Request, member
from surveys.exporting import EXPORTS
from surveys.models import Study
from surveys.spreadsheets import csv_download


@member(write=VIEW)
def export(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        title = f"Exporting “{study.name}”"
        return redirect(
            start(tasks.export_bundle, title=title, owner=request.user, back=request.path, study_id=study.pk)
        )
    results = Results(study)
    has = {source: results.has(source) for source in ("study", "space", "annotation", "comparisons", "readings")}
    has |= {"bootstrap": has["space"], "precision": bool(study_norms(study).n.size) and not study.published_means}
    has |= {source: results.has(source) for source in ("layers", "robustness")}
    has |= {"regions": has["space"], "wheel": results.has("wheel")}
    hidden = {"ratings"} | (set() if study.emotions else {"votes"}) | (set() if has["annotation"] else tables.OF_IMAGES)
    hidden |= {name for name, questions in tables.QUESTIONS.items() if questions.isdisjoint(results.readings.answers)}
    hidden |= set() if study.stimuli.exclude(seconds=None).exists() else {"moments"}
    offered = {name: each.about for name, each in tables.TABLES.items() if has[each.source] and name not in hidden}
    context = {"study": study, "has_space": has["space"], "exports": EXPORTS, "tables": offered}
    return render(request, "emotionspace/export.html", context)


@member()
def table(request: Request, study: Study, name: str) -> HttpResponse:
    if name not in tables.TABLES:
        raise Http404
    name = table_name(name, study)
    return csv_download(study, name, tables.TABLES[name].of(Results(study)))
