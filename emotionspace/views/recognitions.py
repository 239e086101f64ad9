"""Emotions and scenes: the methods compared, the links between emotions, and an image's attention."""

from typing import Any

import numpy as np
import pandas as pd
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from emotionspace.reports import recognitions
from emotionspace.selectors.attention import attention_picture
from emotionspace.selectors.lessons import FEWEST_EXAMPLES, lessons_of
from emotionspace.selectors.norms import study_norms
from emotionspace.selectors.readings import Readings, readings_of
from surveys.access import Request, member
from surveys.models import Study

from .pixels import annotation_choices, start_annotating

TABLES = {"shares": "shares", "grades": "grade_shares", "emotion": "emotions", "tags": "tags", "category": "tags"}
LEAST_SURE = 24


@member()
def report(request: Request, study: Study) -> HttpResponse:
    if job := start_annotating(request, study):
        return redirect(job)
    readings = readings_of(study)
    answers = [
        {
            "question": question,
            "title": each.get_question_display(),
            "finding": recognitions.finding(readings, question),
            "table": TABLES[question],
            "links": question == "shares" and recognitions.links(each),
        }
        | recognitions.contest(each)
        for question, each in sorted(readings.answers.items(), key=lambda each: each[0] == "grades")
    ]
    context: dict[str, Any] = {
        "study": study,
        "answers": answers,
        "lessons": lessons_of(study),
        "fewest": FEWEST_EXAMPLES,
        "out_of_date": any(map(readings.is_out_of_date, readings.answers)),
    }
    return render(
        request, "emotionspace/recognitions.html", context | _least_sure(readings) | annotation_choices(study)
    )


@member()
def attention(request: Request, study: Study, stimulus_id: int) -> HttpResponse:
    picture = attention_picture(readings_of(study), get_object_or_404(study.stimuli, pk=stimulus_id))
    return HttpResponse(picture, content_type="image/jpeg", headers={"Cache-Control": "private, no-cache"})


def _least_sure(readings: Readings) -> dict[str, Any]:
    """The images whose category is most worth a look."""
    if "category" not in readings.answers:
        return {}
    norms = study_norms(readings.study)
    images = pd.concat([norms.stimuli, norms.unrated])
    names, confidence = readings.categories(images)
    tagged = images.assign(category=names, confidence=confidence)[~np.isnan(confidence)]
    return {
        "tagged": len(tagged),
        "least_sure": tagged.nsmallest(LEAST_SURE, "confidence").to_dict("records"),
        "categories": [{"category": name} for name in readings.answers["category"].content.labels],
    }
