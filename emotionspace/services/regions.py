"""Fitting and naming the emotion regions of a space."""

import numpy as np
from django.db import transaction

from emotionspace.models import SEED, EmotionRegions, Space
from emotionspace.selectors.placed import placed_stimuli
from emotionspace.selectors.regions import input_hash, votes_by_row
from emotionspace.selectors.spaces import coordinates
from emotionspace.stats.arrays import Floats
from emotionspace.stats.mixtures import fewest_points
from emotionspace.stats.naming import adjective_at
from emotionspace.stats.zones import Zones, find_zones
from jobs.errors import Refusal, listing
from jobs.progress import Progress, silent
from surveys.reading.text import fold

MARKED = 0.3  # SDs from the mean, for an adjective to describe a region
MOST_ADJECTIVES = 4


def current_regions(space: Space, progress: Progress = silent) -> EmotionRegions:
    """The space's regions, which are fitted now if it has none for the present ratings and votes."""
    study = space.study
    fingerprint, stored = input_hash(study), EmotionRegions.objects.filter(space_id=space.pk or 0)
    if known := stored.filter(input_hash=fingerprint).first():
        return known
    placed, votes = placed_stimuli(study), votes_by_row(study)
    if len(votes) != placed.rated:
        raise Refusal("The ratings changed while the regions were being fitted; try again.")
    points, values = coordinates(space, placed)[: placed.rated], placed.norms.mean[:, space.solution.columns]
    zones = find_zones(points, values, votes, SEED, progress)
    adjectives = [_adjectives(profile, space.scales) for profile in zones.profiles]
    words = {
        "names": [study.emotions[at] for at in zones.emotions] or _names(adjectives),
        "adjectives": adjectives,
        "notes": _notes(zones, study.emotions),
    }
    regions = EmotionRegions.holding(vars(zones) | words, space=space, options={}, input_hash=fingerprint)
    if space.pk:
        with transaction.atomic():
            stored.exclude(input_hash=fingerprint).delete()
            EmotionRegions.objects.bulk_create([regions], ignore_conflicts=True)
    return regions


def _adjectives(profile: Floats, scales: list[str]) -> list[str]:
    strongest = np.argsort(-np.abs(profile), kind="stable")[:MOST_ADJECTIVES]
    return [adjective_at(scales[at], profile[at] > 0) for at in strongest if abs(profile[at]) >= MARKED]


def _names(adjectives: list[list[str]]) -> list[str]:
    """Each by its two strongest adjectives; by more, or else a number, if an earlier region has the same."""
    if len(adjectives) == 1:
        return ["one cloud"]
    names: dict[frozenset[str], str] = {}
    for words in adjectives:
        words = words or ["middling"]
        choices = [words[:count] for count in range(2, MOST_ADJECTIVES + 1)]
        choices += [[*words[:2][:-1], f"{words[:2][-1]} ({number})"] for number in range(2, len(adjectives) + 1)]
        chosen = next(each for each in choices if frozenset(map(fold, each)) not in names)
        names[frozenset(map(fold, chosen))] = ", ".join(chosen)
    return list(names.values())


def _notes(zones: Zones, emotions: list[str]) -> list[str]:
    need = f"votes spread over at least {fewest_points(zones.means.shape[1])} rated images"
    if emotions and not len(zones.emotions):
        return [f"Fewer than two emotions have enough votes for a region, which takes {need}, so no votes were used."]
    if lacking := [name for at, name in enumerate(emotions) if at not in zones.emotions]:
        return [
            f"There are too few votes for {listing(lacking, 12)}: a region takes {need}. "
            "Shares and memberships are among the other emotions."
        ]
    return []
