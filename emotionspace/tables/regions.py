"""The tables of the emotion regions and of the wheel."""

import numpy as np
import pandas as pd

from emotionspace.models import EmotionRegions
from emotionspace.selectors.regions import members_of
from emotionspace.selectors.wheel import StudyWheel


def regions(found: EmotionRegions) -> pd.DataFrame:
    """A row for each Gaussian, with its centre and covariance in the units of `coordinates`."""
    zones, labels, members = found.zones, found.space.labels, members_of(found)
    likeliest = members.likeliest[: members.placed.rated]
    table = {
        "region": [found.content.names[at] for at in zones.zone],
        "adjectives": [", ".join(found.content.adjectives[at]) for at in zones.zone],
        "share": zones.shares[zones.zone],
        "rated_images": [np.count_nonzero(likeliest == at) for at in zones.zone],
        "component": pd.Series(zones.zone).groupby(zones.zone).cumcount() + 1,
        "weight": zones.weights,
    }
    pairs = zip(*np.triu_indices(len(labels)), strict=True)
    covariances = {
        f"cov_{labels[first]}_{labels[second]}": zones.covariances[:, first, second] for first, second in pairs
    }
    return pd.DataFrame(table | dict(zip(labels, zones.means.T, strict=True)) | covariances)


def memberships(found: EmotionRegions) -> pd.DataFrame:
    members, count = members_of(found), len(found.content.names)
    rows = np.flatnonzero(members.likeliest >= 0)
    stimuli = members.placed.stimuli.iloc[rows]
    return pd.DataFrame(
        {
            "image": np.repeat(stimuli.name.to_numpy(), count),
            "region": np.tile(np.array(found.content.names, dtype=object), len(rows)),
            "membership": members.memberships[rows].ravel().round(9),
            "likeliest": (members.likeliest[rows, None] == np.arange(count)).ravel(),
            "rated": np.repeat(stimuli.rated.to_numpy(), count),
        }
    )


def wheel(laid: StudyWheel) -> pd.DataFrame:
    columns = {"word": laid.words, "angle": laid.angles, "in_plane": laid.in_plane}
    table = pd.DataFrame(columns).assign(images=laid.images, outliers=laid.outliers, plane_holds=laid.held)
    return table.sort_values("angle", kind="stable")


def angles(laid: StudyWheel) -> pd.DataFrame:
    """Between each two words: in the whole space, and as the wheel shows it."""
    (first, second), words = np.triu_indices(len(laid.words), 1), np.array(laid.words, dtype=object)
    on_wheel = np.abs((laid.angles[first] - laid.angles[second] + 180) % 360 - 180)
    return pd.DataFrame(
        {"word": words[first], "other": words[second], "angle": laid.between[first, second], "on_wheel": on_wheel}
    )
