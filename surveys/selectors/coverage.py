"""How many ratings each image has, and how many more are on their way."""

import time
from collections import Counter
from datetime import UTC, datetime, timedelta

import pandas as pd
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from surveys.models import Participant, Response, Study

from .cache import Latest
from .responses import counted_responses
from .studies import data_version, ratable

LONG_AGO = timedelta(minutes=10)  # far longer than any transaction that stores an answer

_EARLIER: Latest[pd.DataFrame] = Latest(16)


def active_participants(study: Study) -> QuerySet[Participant]:
    """Those who are under way and still hold their places. The rest of the unfinished have dropped out."""
    since = timezone.now() - timedelta(minutes=study.design.hold_minutes)
    return study.participants.filter(origin=Participant.Origin.LINK, finished=None, last_seen__gte=since)


def coverage(study: Study) -> pd.DataFrame:
    """By stimulus id: `name`, `category`, and the participants who have `rated`, `skipped` or still `held` it.

    `settled` counts toward the target. Skips do too once they are the majority, or an image that everybody
    skips would keep the study open for ever.
    """
    answered = _answered(study)
    plans = active_participants(study).filter(excluded="").values_list("plan", "done")
    held = Counter(value for plan, done in plans for kind, value in plan[done:] if kind == Response.Kind.RATING)
    fields = ["id", "name", "category"]
    images = pd.DataFrame(ratable(study).values_list(*fields), columns=fields).set_index("id")
    images = images.join(answered.reindex(images.index, fill_value=0)).assign(held=[held[pk] for pk in images.index])
    return images.assign(settled=images[["rated", "skipped"]].max(axis=1))


def _answered(study: Study) -> pd.DataFrame:
    """Participants wait while a newcomer is dealt images, so the bulk of a large study is not counted each time."""
    seconds = LONG_AGO.total_seconds()
    long_ago = datetime.fromtimestamp((time.time() // seconds - 1) * seconds, UTC)
    is_over = Q(finished__lt=long_ago) | ~Q(origin=Participant.Origin.LINK)
    version = data_version(study)[:2], long_ago
    earlier = _EARLIER.get(study, version, lambda: _count(study, is_over))
    return earlier.add(_count(study, ~is_over), fill_value=0).astype(int)


def _count(study: Study, who: Q) -> pd.DataFrame:
    by_image = counted_responses(study, who).values_list("stimulus")
    counts = by_image.annotate(rated=Count("pk", filter=Q(skipped=False)), skips=Count("pk", filter=Q(skipped=True)))
    return pd.DataFrame(counts, columns=["id", "rated", "skipped"], dtype=int).set_index("id")
