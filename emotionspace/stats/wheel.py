"""The emotion wheel: words' directions from the origin, laid in the plane that fits them best."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from jobs.errors import Refusal

from .arrays import Floats, Integers, Mask
from .mixtures import effective_size

FAR = 3  # interquartile ranges: Tukey's outer fence
NARROWEST = 0.5  # SDs, for that range: else a tight knot of images makes outliers of a word's ordinary ones
LEVEL = 0.01  # at which an emotion must be shown to have a direction
FEWEST_VOTES, FEWEST_IMAGES = 10, 5
FLAT = 1e-9


@dataclass(frozen=True)
class Wheel:
    """Angles are in degrees."""

    angles: Floats  # anticlockwise, from 0 up to 360
    in_plane: Floats  # the share of each direction's squared length
    between: Floats  # in the whole space, from 0 to 180
    shares: Floats  # of all the directions' squared length, by principal axis; the plane is the first two
    first: int  # the word at 0°
    second: int  # a word that is above the horizontal

    @property
    def held(self) -> float:
        return float(self.shares[:2].sum())


def orthogonal(scores: Floats, phi: Floats) -> Floats:
    """Scores on uncorrelated axes, f Φ^(−1/2). Two rotations of one solution then differ by a rigid turn only."""
    values, vectors = np.linalg.eigh(phi)
    return scores @ (vectors[:, values > FLAT] / np.sqrt(values[values > FLAT]))


def mean_place(points: Floats, weights: Floats) -> tuple[Floats, Integers]:
    """The weighted mean without outliers, and their rows: those whose distance from the mean is past Tukey's fence."""
    rows = np.flatnonzero(weights > 0)
    points, weights = points[rows], weights[rows]
    distances = np.linalg.norm(points - np.average(points, axis=0, weights=weights), axis=1)
    lower, upper = np.quantile(distances, [0.25, 0.75], weights=weights, method="inverted_cdf")
    is_far = distances > upper + FAR * max(upper - lower, NARROWEST)
    return np.average(points[~is_far], axis=0, weights=weights[~is_far]), rows[is_far]


def has_enough(votes: Floats) -> Mask:
    """By emotion."""
    return (votes.sum(axis=0) >= FEWEST_VOTES) & (np.count_nonzero(votes, axis=0) >= FEWEST_IMAGES)


def leans(points: Floats, weights: Floats) -> bool:
    """Whether the weighted mean is further from the plain one than shuffled weights would put it, by a χ² test."""
    centred, n = points - points.mean(axis=0), len(points)
    offset, covariance = np.average(centred, axis=0, weights=weights), centred.T @ centred / (n - 1)
    shrinkage = 1 / effective_size(weights) - 1 / n
    distance = offset @ np.linalg.pinv(covariance, hermitian=True) @ offset
    return bool(shrinkage > FLAT and chdtrc(points.shape[1], distance / shrinkage) < LEVEL)


def differs(votes: Floats) -> Mask:
    """Whether each emotion's share differs between the images by more than chance, by Pearson's χ² test."""
    n, share = votes.sum(axis=1, keepdims=True), votes.sum(axis=0) / votes.sum()
    squares = (votes - n * share) ** 2 / np.maximum(n * share * (1 - share), FLAT)
    return np.asarray(chdtrc(len(votes) - 1, squares.sum(axis=0)) < LEVEL)


def vote_covariance(votes: Floats) -> Floats:
    """Of the emotions' true shares over images that have two votes or more.

    It counts pairs of different votes for one image, cᵃcᵇ / n(n − 1), or c(c − 1) / n(n − 1) for the same emotion,
    so that sampling a few voters does not itself push the emotions apart.
    """
    n = votes.sum(axis=1, keepdims=True)
    scaled, shares = votes / (n * (n - 1)), votes / n
    products = (scaled.T @ votes - np.diag(scaled.sum(axis=0))) / len(votes)
    noise = shares.T @ shares / len(votes) - products
    return np.cov(shares, rowvar=False) - noise


def vectors_of(covariance: Floats) -> Floats:
    """A row for each variable, whose cosines are the correlations. Negative eigenvalues are noise, and are dropped."""
    sd = np.sqrt(np.diag(covariance))
    values, vectors = np.linalg.eigh(covariance / np.outer(sd, sd))
    return vectors[:, values > FLAT] * np.sqrt(values[values > FLAT])


def lay_out(vectors: Floats) -> Wheel:
    """By atan2 in the plane of the unit vectors' first two principal axes, taken about the origin.

    At 0° is the first word that lies at least half in the plane. The first word that stands at least half its length
    off that line is above it. Failing either, the word that comes nearest takes its part.
    """
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(directions, full_matrices=False)
    if len(sizes) < 2 or sizes[1] < 1e-6:
        raise Refusal("A wheel takes two dimensions, and these words all lie along one line.")
    flat = directions @ axes[:2].T @ [1, 1j]
    first = _first_past_half(np.abs(flat) ** 2)
    flat = flat * np.exp(-1j * np.angle(flat[first]))
    second = _first_past_half(np.abs(flat.imag))
    angles = np.degrees(np.arctan2(flat.imag * np.sign(flat[second].imag), flat.real)).round(9) % 360
    between = np.degrees(np.arccos(np.clip(directions @ directions.T, -1, 1))) * (1 - np.eye(len(flat)))
    return Wheel(angles, np.abs(flat) ** 2, between, sizes**2 / len(flat), first, second)


def _first_past_half(values: Floats) -> int:
    return int(np.argmax(np.minimum(values, 0.5).round(9)))
