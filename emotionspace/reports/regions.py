"""The emotion regions in words."""

from typing import Any

import numpy as np

from emotionspace.models import EmotionRegions
from emotionspace.selectors.regions import Members, votes_by_row
from emotionspace.stats.zones import MOST_PARTS, MOST_ZONES, Zones
from jobs.errors import counted

TYPICAL = 6
WEAK = 6  # a smaller difference in BIC is short of strong evidence (Kass and Raftery)


def headline(regions: EmotionRegions) -> str:
    zones, count = regions.zones, len(regions.names)
    if not count:
        return "The images form one cloud, with no separate regions"
    if len(zones.emotions):
        return f"{count} emotions each have a region" + ", but together they form one cloud" * (zones.peaks == 1)
    if zones.peaks == 1:
        return f"The images form one cloud, which is best described in {count} overlapping regions"
    return f"The images {'may ' * (_runner_up(zones)[1] < WEAK)}fall into {count} regions"


def method(regions: EmotionRegions) -> str:
    zones = regions.zones
    data = f"the min–max scaled coordinates of {counted(zones.fitted, 'rated image')}"
    covariances = "with free or equal covariances"
    if len(zones.emotions):
        return (
            f"Each emotion has a Gaussian mixture of up to {MOST_PARTS} components, {covariances}, fitted to {data}, "
            "weighted by its votes and sized by BIC."
        )
    return f"A Gaussian mixture of up to {MOST_ZONES} components, {covariances}, was fitted to {data} and sized by BIC."


def evidence(members: Members) -> list[str]:
    """How far to believe in them."""
    zones = members.regions.zones
    rows = np.flatnonzero(members.likeliest[: members.placed.rated] >= 0)
    if len(zones.emotions):
        votes = votes_by_row(members.regions.space.study)[rows][:, zones.emotions]
        total = max(votes.sum(), 1)
        return [
            f"Of the votes that were fitted, {votes[np.arange(len(rows)), members.likeliest[rows]].sum() / total:.0%} "
            f"are for the image's likeliest region; always naming the commonest emotion would match "
            f"{votes.sum(axis=0).max() / total:.0%}."
        ]
    sentences, (second, lead) = [], _runner_up(zones)
    if np.isnan(lead):
        sentences.append("No larger mixture had enough images in each component.")
    else:
        doubt = ", which is too little to settle the number" * bool(lead < WEAK)
        sentences.append(f"BIC prefers {counted(len(zones.weights), 'component')} to {second} by {lead:,.1f}{doubt}.")
    if members.regions.names and len(rows):
        sentences.append(
            f"On average, a rated image belongs {members.memberships[rows].max(axis=1).mean():.0%} to its likeliest "
            f"region, and the fitted density has {counted(zones.peaks, 'peak')}."
        )
        sentences += ["Regions that share a peak are parts of one cloud."] * (1 < zones.peaks < len(zones.weights))
    return sentences


def cards(members: Members) -> list[dict[str, Any]]:
    regions, placed = members.regions, members.placed
    return [
        {
            "name": name,
            "adjectives": regions.content.adjectives[at],
            "share": regions.zones.shares[at],
            "rated": np.count_nonzero(members.likeliest[: placed.rated] == at),
            "predicted": np.count_nonzero(members.likeliest[placed.rated :] == at),
            "images": placed.stimuli.iloc[members.typical(at, TYPICAL)].to_dict("records"),
        }
        for at, name in enumerate(regions.names)
    ]


def _runner_up(zones: Zones) -> tuple[int, float]:
    """The size that came second for the unsupervised mixture, and how much higher its BIC was."""
    best, second = np.argsort(bic := zones.bic[0], kind="stable")[:2]
    return int(second) + 1, float(bic[second] - bic[best])
