"""The participants of a study, with how each behaved."""

from functools import lru_cache

import numpy as np
import pandas as pd

from surveys import quality
from surveys.models import Response, Study

from . import responses
from .coverage import active_participants
from .studies import PEOPLE, data_version

FIELDS = ["id", "label", "origin", "attributes", "excluded", "outside_id", "started", "finished"]


def participants(study: Study) -> pd.DataFrame:
    """A row per person by id: FIELDS, `status`, `minutes`, the measures of care, and their `flags`."""
    people = pd.DataFrame(
        study.participants.filter(origin__in=PEOPLE).order_by("pk").values_list(*FIELDS), columns=FIELDS
    )
    people = people.set_index("id").join(_measures(study, data_version(study)))
    counts = ["responses", "skipped", "checks", "failed_checks"]
    people[counts] = people[counts].fillna(0).astype(int)
    started, finished = (pd.to_datetime(people[name], utc=True) for name in ("started", "finished"))
    people["minutes"] = (finished - started).dt.total_seconds() / 60
    active = people.index.isin(list(active_participants(study).values_list("pk", flat=True)))
    people["status"] = "dropped out"
    for status, applies in (("rating", active), ("finished", finished.notna()), ("imported", started.isna())):
        people.loc[np.asarray(applies), "status"] = status
    lines, span = study.scales.count() + bool(study.emotions), (study.high or 0) - (study.low or 0)
    people["flags"] = pd.Series(quality.flags(people, lines, span), people.index, dtype=object)
    return people


def seconds_per_image(study: Study) -> float | None:
    """The median participant's median time, once five have one."""
    times = _measures(study, data_version(study)).seconds.dropna()
    return float(times.median()) if len(times) >= quality.FEWEST_PEERS else None


@lru_cache(maxsize=4)
def _measures(study: Study, version: object) -> pd.DataFrame:
    fields = ["participant", "stimulus", "kind", "milliseconds", "asked", "skipped"]
    loaded = responses.load(responses.all_responses(study), study.scales.count(), *fields)
    facts, grades, kind = loaded.facts, loaded.grades, loaded.facts.kind
    who = facts.participant
    first, again, check = (kind == Response.Kind.RATING, kind == Response.Kind.REPEAT, kind == Response.Kind.CHECK)

    excluded = list(study.participants.exclude(excluded="").values_list("pk", flat=True))
    timed, answered = (first | again) & ~facts.skipped & facts.milliseconds.notna(), first & ~facts.skipped
    times = facts.milliseconds[timed].groupby(who[timed])
    failed = pd.Series((grades[check] != facts[["asked"]][check].to_numpy()).any(axis=1), who[check])
    twice = (first | again) & who.isin(who[again])
    measures = {
        "responses": facts.stimulus[answered].groupby(who[answered]).nunique(),
        "skipped": who[first & facts.skipped].value_counts(),
        "seconds": (times.median() / 1000).where(times.count() >= quality.FEWEST_TIMES),
        "checks": failed.groupby(level=0).size(),
        "failed_checks": failed.groupby(level=0).sum(),
        "repeat_change": quality.repeat_change(who[twice], facts.stimulus[twice], grades[twice], again[twice]),
    }
    grades[~first] = np.nan  # in place, since they can take gigabytes
    agreement = quality.agreement(who, facts.stimulus, grades, ~who.isin(excluded))
    measures |= {"agreement": agreement, "typical_agreement": quality.typical_agreement(agreement, who, grades)}
    return pd.DataFrame(measures, dtype=float)
