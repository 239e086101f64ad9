"""Every stimulus's values as one group of participants would judge it."""

from dataclasses import dataclass

import numpy as np

from emotionspace.stats.arrays import Floats, Integers, Mask
from emotionspace.stats.pooling import Prior, pool
from jobs.errors import Refusal
from surveys.models import Study

from .groups import backgrounds, members, question
from .norms import study_answers
from .placed import Placed

FEWEST_MEMBERS = 3


@dataclass(frozen=True)
class GroupValues:
    values: Floats  # like those of Placed
    n: Integers  # the group's own ratings of the rated stimuli
    members: int
    unrated_scales: Mask  # on which everybody's values stand in


def group_values(study: Study, placed: Placed, attribute: str, group: str) -> GroupValues:
    """The group's ratings are pooled with everybody else's as their prior, which counts as far as the two agree.

    A stimulus that the group did not rate is shifted as the group shifts rated ones that feel like it.
    """
    given = study_answers(study)
    if given.norms.input_hash != placed.norms.input_hash:
        raise Refusal("New ratings arrived during this search; search again.")
    answers, who = given.answers, members(question(backgrounds(study, given), attribute), group)
    if who.sum() < FEWEST_MEMBERS:
        raise Refusal(f"To judge as a group takes {FEWEST_MEMBERS} participants, and “{group}” has {who.sum()}.")
    is_theirs = np.append(who, False)[answers.rater]
    theirs, others = answers.of(is_theirs), pool(answers.of(~is_theirs))
    own = np.clip(pool(theirs, Prior(others.estimate, (others.high - others.low) ** 2)).estimate, *study.bounds)
    shifts, values = own - placed.values[: placed.rated], placed.values.copy()
    profiles = np.nan_to_num(placed.z)
    for scale, known in enumerate(~np.isnan(shifts.T)):
        if known.any():
            seen, shift = profiles[: placed.rated][known], shifts[known, scale]
            centre, ridge = seen.mean(axis=0), seen.shape[1] * np.eye(seen.shape[1])
            slopes = np.linalg.solve((seen - centre).T @ (seen - centre) + ridge, (seen - centre).T @ shift)
            values[:, scale] += shift.mean() - centre @ slopes + profiles @ slopes.astype(np.float32)
            values[: placed.rated][known, scale] = own[known, scale]
    n = theirs.norms().n
    return GroupValues(np.clip(values, *study.bounds), n, int(who.sum()), n.sum(axis=0) == 0)
