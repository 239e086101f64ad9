"""Whose ratings a file holds: who is new, what the study has already, and what is a repeat."""

import secrets

import numpy as np
import pandas as pd
from django.db.models import Count

from jobs.errors import Refusal, counted
from surveys.models import Participant, Response, Study
from surveys.reading.merging import CELL, already_stored, group_responses, occurrence, refuse_repeated_means
from surveys.reading.ratings import Source
from surveys.selectors import responses
from surveys.selectors.studies import real_participants

from .import_overlap import check_not_counted_twice
from .import_plan import Plan

# What it means when a file's participant ids are already in the study.
SAME, NEW = "same", "new"


def identify(study: Study | None, plan: Plan, raters: str) -> None:
    """Give the plan its participants and responses. `raters` is SAME, NEW, or blank to refuse any doubt."""
    ratings, is_grouped = plan.ratings, plan.ratings.responses is not None
    if ratings.raters:
        _match_participants(study, plan, raters)
    elif ratings.source == Source.MEANS:
        plan.participants = [(real_participants(study).first() if study else None) or _anonymous()]
    else:
        if not is_grouped:
            plan.cells["rater"] = occurrence(plan.cells, ["image", "scale"])
        last = (plan.responses if is_grouped else plan.cells).rater.to_numpy().max(initial=-1)
        plan.participants = [_anonymous() for _ in range(last + 1)]
    stored = _stored_cells(study, plan)
    if is_grouped:
        _keep_whole(study, plan, stored)
    else:
        _merge(plan, stored, again=raters == SAME and ratings.source == Source.RATERS)
    if study and raters != NEW and ratings.source != Source.MEANS:
        check_not_counted_twice(study, plan)


def _match_participants(study: Study | None, plan: Plan, raters: str) -> None:
    known = {each.label: each for each in real_participants(study)} if study else {}
    taken = set(known) | {fields["label"] for fields in plan.ratings.raters}
    for fields in plan.ratings.raters:
        participant = Participant(**{"origin": Participant.Origin.IMPORTED} | fields)
        participant.layout = [
            (plan.turned[scale][0], swapped != plan.turned[scale][1]) for scale, swapped in participant.layout
        ]
        if participant.label in known and raters == NEW:
            while participant.label in taken:
                participant.label += "+"
            taken.add(participant.label)
        elif participant.label in known:
            answers, participant = participant.attributes, known[participant.label]
            for name, answer in answers.items():
                if participant.attributes.setdefault(name, answer).casefold() != answer.casefold() and raters != SAME:
                    raise _who_is(
                        f"Participant “{participant.label}” has another {name} in the study than in this file"
                    )
        plan.participants.append(participant)


def _merge(plan: Plan, stored: pd.DataFrame, again: bool) -> None:
    """A later export of one collection holds the earlier one's ratings, unless its raters came back `again`."""
    cells, ratings = plan.cells.assign(nth=occurrence(plan.cells, CELL)), plan.ratings
    first_in_file = cells.nth == 0
    if len(stored):
        if not again and (known := already_stored(cells, stored)).any():
            cells, first_in_file = cells[~known], first_in_file[~known]
            plan.notes.append(f"Left out {counted(known.sum(), 'rating')} that the study already has.")
        cells["nth"] = occurrence(pd.concat([stored, cells]), CELL)[len(stored) :]
    repeats = cells[cells.nth > 0]
    if ratings.source == Source.MEANS:
        refuse_repeated_means(repeats, ratings.images, plan.scales)
    if not again and len(clashes := cells[first_in_file & (cells.nth > 0)]):
        who, image = plan.participants[clashes.rater.iloc[0]], ratings.images[clashes.image.iloc[0]]
        raise _who_is(f"Row {clashes.row.iloc[0]}: participant “{who}” already gave “{image}” a different rating")
    if ratings.source == Source.RATERS and (known_ids := sum(bool(each.pk) for each in plan.participants)):
        plan.notes.append(f"Took {counted(known_ids, 'participant')} to be the same as the study's with that id.")
    if len(repeats):
        plan.notes.append(
            f"Kept {counted(len(repeats), 'repeated rating')} apart: norms count each participant's first."
        )
    response, first = group_responses(cells)
    kind = np.where(cells.pop("nth").to_numpy()[first], np.int8(Response.Kind.REPEAT), np.int8(Response.Kind.RATING))
    plan.cells, plan.responses = (
        cells.assign(response=response),
        cells[["rater", "image"]].iloc[first].assign(kind=kind),
    )


def _keep_whole(study: Study | None, plan: Plan, stored: pd.DataFrame) -> None:
    """An export's participants come with all their responses, so each is either new or left as they are."""
    known = [at for at, each in enumerate(plan.participants) if each.pk]
    if study and study.published_means and plan.ratings.source == Source.MEANS and not known:
        raise Refusal("The study already has published means; import this export into a new study.")
    if not study or not known:
        return
    cells, old = plan.cells, plan.responses.rater.isin(known).to_numpy()
    graded = plan.responses.kind.isin([Response.Kind.RATING, Response.Kind.REPEAT]).to_numpy()
    theirs = cells[(old & graded)[cells.response]]
    # Grades alone would miss the votes and skips that someone gave since an earlier export.
    has = dict(responses.all_responses(study).values_list("participant").annotate(Count("pk")))
    had = np.array([has.get(each.pk, 0) for each in plan.participants])
    further = plan.responses[old & (occurrence(plan.responses, ["rater"]) >= had[plan.responses.rater])]
    if len(differing := pd.concat([theirs[~already_stored(theirs, stored)], further])):
        raise Refusal(
            f"Row {differing.row.iloc[0]}: participant “{plan.participants[differing.rater.iloc[0]]}” is in the study "
            "with other ratings; import into a new study, or say that these are new people (--raters new)."
        )
    plan.cells = cells[~old[cells.response]].assign(response=lambda kept: (np.cumsum(~old) - 1)[kept.response])
    plan.responses = plan.responses[~old]
    plan.notes.append(f"Left out {counted(len(known), 'participant')} whom the study already has.")


def _stored_cells(study: Study | None, plan: Plan) -> pd.DataFrame:
    """The study's ratings by the file's participants of the file's images, indexed as the file's are."""
    rater_of = {each.pk: at for at, each in enumerate(plan.participants) if each.pk}
    if not study or not rater_of:
        return plan.cells.iloc[:0]
    graded = responses.all_responses(study).filter(kind__in=[Response.Kind.RATING, Response.Kind.REPEAT])
    theirs = graded.filter(participant__gte=min(rater_of), participant__lte=max(rater_of))
    stored = responses.load(theirs, len(plan.scales), "participant", "stimulus")
    rater = stored.facts.participant.map(rater_of)
    image = stored.facts.stimulus.map({each.pk: at for at, each in enumerate(plan.stimuli) if each.pk})
    line, scale = np.nonzero(~np.isnan(stored.grades) & (rater.notna() & image.notna()).to_numpy()[:, None])
    keys = {"rater": rater.to_numpy()[line], "image": image.to_numpy()[line], "scale": scale}
    return pd.DataFrame(
        {name: key.astype(np.int32) for name, key in keys.items()} | {"value": stored.grades[line, scale]}
    )


def _anonymous() -> Participant:
    return Participant(origin=Participant.Origin.ANONYMOUS, label=f"anonymous-{secrets.token_hex(5)}")


def _who_is(clash: str) -> Refusal:
    return Refusal(
        f"{clash}; say whether the file's participants are new people who reuse the ids (--raters new) or the "
        "same people rating again (--raters same)."
    )
