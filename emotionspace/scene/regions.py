"""The emotion regions: their Gaussians on every axis that the map offers, and which region each image is in."""

from typing import Any

from emotionspace.selectors.regions import stored_members
from emotionspace.stats.arrays import Integers

from .collection import Collection, listed, scale_key


def regions(collection: Collection, rows: Integers | None = None) -> dict[str, Any] | None:
    """For every image, or just those `rows`. None if there are no separate regions, or none yet."""
    space, members = collection.space, stored_members(collection.space.study)
    if not members or not members.regions.names:
        return None
    if members.regions.space_id != space.pk or not members.placed.stimuli.id.equals(collection.placed.stimuli.id):
        return None  # the study has changed during this request
    zones = members.regions.zones
    # When the scales are the axes, the map has them in the study's units only.
    keys = [*collection.factors, *map(scale_key, space.solution.columns)]
    return {
        "edition": collection.edition,
        "names": members.regions.names,
        "shares": listed(zones.shares),
        "shared": "votes" if len(zones.emotions) else "mixture",
        "of": (members.likeliest if rows is None else members.likeliest[rows]).tolist(),
        "keys": keys,
        "gaussians": [
            {
                "region": int(zone),
                "centre": centre[-len(keys) :].tolist(),
                "covariance": spread[-len(keys) :, -len(keys) :].tolist(),
            }
            for zone, centre, spread in zip(zones.zone, zones.centres, zones.spreads, strict=True)
        ],
    }
