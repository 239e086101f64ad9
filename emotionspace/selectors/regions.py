"""A study's emotion regions as they are stored, and how far each stimulus belongs to each."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from emotionspace.models import EmotionRegions, Space
from emotionspace.stats.arrays import Floats, Integers, Mask
from jobs.errors import Refusal, listing
from surveys.models import Study
from surveys.reading.text import fold
from surveys.selectors.cache import Latest

from .annotations import results_version
from .norms import study_norms
from .placed import Placed, placed_stimuli
from .readings import Ids, readings_of
from .spaces import coordinates


@dataclass(frozen=True, eq=False)
class Members:
    """A row for each of `placed`, from its place in the `coordinates` table; NaN if it has none."""

    regions: EmotionRegions
    placed: Placed
    memberships: Floats
    density: Floats  # its logarithm

    @cached_property
    def likeliest(self) -> Integers:
        """The region that each is in, or -1."""
        return np.where(np.isnan(self.density), -1, self.memberships.argmax(axis=1))

    def typical(self, region: int, count: int) -> Integers:
        """The rated rows at which the region's density times its membership is highest."""
        rated = self.placed.rated
        score = self.density[:rated] + 2 * np.log(self.memberships[:rated, region] + 1e-300)
        rows = np.flatnonzero(self.likeliest[:rated] == region)
        return rows[np.argsort(-score[rows], kind="stable")[:count]]


_MEMBERS: Latest[Members | None] = Latest(8)


def members_of(regions: EmotionRegions) -> Members:
    placed = placed_stimuli(regions.space.study)
    return Members(regions, placed, *regions.zones.memberships(coordinates(regions.space, placed)))


def stored_members(study: Study) -> Members | None:
    """By the regions of the latest space, if they have been fitted. It never fits them."""
    if not (pk := study.spaces.order_by("-pk").values_list("emotion_regions", flat=True).first()):
        return None

    def read() -> Members | None:
        regions = EmotionRegions.objects.filter(pk=pk).first()  # newer ones may just have replaced them
        return members_of(regions) if regions else None

    return _MEMBERS.get(study, (pk, results_version(study)), read)


def votes_by_row(study: Study) -> Floats:
    """Rated stimuli × emotions."""
    return readings_of(study).votes.reindex(pd.Index(study_norms(study).stimuli.id)).fillna(0).to_numpy(float)


def input_hash(study: Study) -> str:
    described = f"{study_norms(study).input_hash} {study.emotions}".encode()
    return hashlib.sha256(described + votes_by_row(study).tobytes()).hexdigest()


def has_current_regions(space: Space) -> bool:
    return EmotionRegions.objects.filter(space=space, input_hash=input_hash(space.study)).exists()


def region_names(study: Study) -> list[str]:
    members = stored_members(study)
    return members.regions.names if members else []


def in_region(study: Study, name: str, ids: Ids) -> Mask:
    """Which of these stimuli have the named region as their likeliest."""
    members = stored_members(study)
    if not members or not (names := members.regions.names):
        cause = ", because its images form one cloud" if members else " yet"
        raise Refusal(f"“{study.name}” has no emotion regions{cause}.")
    if fold(name) not in (folded := [*map(fold, names)]):
        raise Refusal(f"There is no region “{name}”; there are {listing(names, 12)}.")
    inside = members.placed.stimuli.id.to_numpy()[members.likeliest == folded.index(fold(name))]
    return np.isin(np.asarray(ids), inside)


def about_regions(study: Study, stimulus_id: int) -> list[dict[str, Any]]:
    """One stimulus's memberships, largest first. Those that would show as 0% are left out."""
    members = stored_members(study)
    if not members or not members.regions.names or not len(rows := members.placed.rows([stimulus_id])):
        return []
    shares, is_rated = members.memberships[rows[0]], rows[0] < members.placed.rated
    return [
        {"name": members.regions.names[at], "share": shares[at], "width": f"{100 * shares[at]:.1f}", "rated": is_rated}
        for at in np.argsort(-shares, kind="stable")
        if shares[at] > 0.005
    ]
