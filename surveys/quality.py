"""Evidence that a participant was careless. It flags; only the researcher excludes. No Django."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from jobs.errors import counted

FEWEST_GRADES = 12  # for a correlation to mean anything
FEWEST_OTHERS = 3
FEWEST_PEERS = 5  # for anything to be typical
LEAST_CONSENSUS = 0.2  # below this typical r, disagreeing is no sign of anything
FEWEST_TIMES = 3
FEWEST_REPEATED_GRADES = 4
FASTEST_SECONDS_PER_LINE = 0.4
SHARE_OF_TYPICAL = 1 / 3  # of the median participant's time, and of their agreement
LARGEST_CHANGE = 0.3  # of the range; random clicking on five grades gives 0.4


def agreement(participant: pd.Series, stimulus: pd.Series, grades: NDArray[np.float64], counts: pd.Series) -> pd.Series:
    """By participant: r between their grades and the mean of the others who `count`, within scales.

    Both are centred per participant and scale, so that neither a bias nor a pair's direction matters.
    Someone who never varies their grade gets 0.
    """
    (people, ids), images = pd.factorize(participant), pd.factorize(stimulus)[0]
    xy, xx, yy, compared = sums = np.zeros((4, len(ids)))
    for column in grades.T:
        rows = np.flatnonzero(~np.isnan(column))
        others = _mean_of_others(images[rows], column[rows], counts.to_numpy()[rows])
        known = ~np.isnan(others)
        who = people[rows[known]]
        x, y = (v - np.bincount(who, v)[who] / np.bincount(who)[who] for v in (column[rows[known]], others[known]))
        sums += [np.bincount(who, product, len(ids)) for product in (x * y, x * x, y * y, None)]
    r = np.divide(xy, np.sqrt(xx * yy), out=np.zeros(len(ids)), where=xx * yy > 1e-12)
    return pd.Series(r, ids).where((compared >= FEWEST_GRADES) & (yy > 1e-12))


def _mean_of_others(image: NDArray[np.intp], own: NDArray[np.float64], counts: NDArray[np.bool_]) -> np.ndarray:
    n, total = (np.bincount(image, each)[image] - each for each in (counts, own * counts))
    return total / np.where(n >= FEWEST_OTHERS, n, np.nan)


def repeat_change(
    participant: pd.Series, stimulus: pd.Series, grades: NDArray[np.float64], again: pd.Series
) -> pd.Series:
    """By participant: the mean distance between a repeated grade and the first one."""
    frame = pd.DataFrame(grades, pd.MultiIndex.from_arrays([participant, stimulus]))
    first = frame[~again.to_numpy()].groupby(level=[0, 1]).first()
    repeats = frame[again.to_numpy()]
    change = (repeats - first.reindex(repeats.index).to_numpy()).abs()
    total, count = (each.groupby(level=0).sum() for each in (change.sum(axis=1), change.count(axis=1)))
    return total / count.where(count >= FEWEST_REPEATED_GRADES)


def typical_agreement(r: pd.Series, participant: pd.Series, grades: NDArray[np.float64]) -> pd.Series:
    """By participant: the median r of those who rated the same scales, since people agree more on some."""
    used = pd.DataFrame(~np.isnan(grades)).groupby(participant.to_numpy()).any().reindex(r.index)
    peers = r.groupby(np.unique(used, axis=0, return_inverse=True)[1])
    everyone = r.median() if r.count() >= FEWEST_PEERS else np.nan
    return peers.transform("median").where(peers.transform("count") >= FEWEST_PEERS, everyone)


def flags(people: pd.DataFrame, lines: int, span: float) -> list[list[str]]:
    """The evidence against each row of `people`, in sentences. `span` is the length of the rating scale."""
    seconds = people.seconds.median() if people.seconds.count() >= FEWEST_PEERS else np.nan
    fastest = np.fmax(seconds * SHARE_OF_TYPICAL, FASTEST_SECONDS_PER_LINE * lines)
    evidence: list[list[str]] = []
    for person in people.to_dict("records"):
        evidence.append(found := [])
        if person["failed_checks"]:
            found.append(f"Failed {person['failed_checks']} of {counted(person['checks'], 'attention check')}")
        if person["skipped"] > person["responses"]:
            found.append(f"Skipped {person['skipped']} of {counted(person['skipped'] + person['responses'], 'image')}")
        if person["seconds"] < fastest:
            why = f"against a typical {seconds:.1f} s" if seconds > fastest else f"where reading takes {fastest:.1f} s"
            found.append(f"Fast: {person['seconds']:.1f} s an image, {why}")
        own, usual = person["agreement"], person["typical_agreement"]
        if usual > LEAST_CONSENSUS and own < usual * SHARE_OF_TYPICAL:
            found.append(f"Low agreement with others: r = {own:z.2f}, against a typical {usual:.2f}")
        if person["repeat_change"] > LARGEST_CHANGE * span:
            found.append(f"Inconsistent: repeated images moved by {person['repeat_change']:.1f} on average")
    return evidence
