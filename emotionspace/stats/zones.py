"""Emotion regions, called zones here since a region is also what the bootstrap draws round one image."""

from dataclasses import dataclass

import numpy as np

from jobs.errors import Refusal, counted
from jobs.progress import Progress, silent

from .arrays import Floats, Integers
from .mixtures import Mixture, best_mixture, effective_size, fewest_points
from .norms import standardise

MOST_ZONES, MOST_PARTS = 8, 3  # without votes; and the Gaussians of one emotion
MOST_FITTED = 5_000
RIDGE = 1e-4  # a standard deviation of 1% of an axis's range


@dataclass(frozen=True)
class Zones:
    """Gaussians in the space's own coordinates. Each belongs to a zone, which has several only if it is an emotion."""

    weights: Floats
    means: Floats
    covariances: Floats
    zone: Integers
    emotions: Integers  # each zone's column of the votes; empty if the zones are unsupervised
    bic: Floats  # mixtures × sizes
    fitted: int  # images
    peaks: int
    profiles: Floats  # zones × scales: the mean z-score of its images
    centres: Floats  # this and `spreads` are each Gaussian on the axes and then the scales, to be drawn on any of them
    spreads: Floats

    @property
    def shares(self) -> Floats:
        """Of the images, or of the votes."""
        return np.bincount(self.zone, self.weights).astype(float)

    def memberships(self, points: Floats) -> tuple[Floats, Floats]:
        """Points × zones: each zone's posterior probability. Then the log density of all zones together."""
        posterior, density = Mixture(self.weights, self.means, self.covariances).posterior(points)
        return posterior.T @ np.eye(len(self.profiles))[self.zone], density


def find_zones(points: Floats, values: Floats, votes: Floats, seed: int = 0, progress: Progress = silent) -> Zones:
    """From each image's coordinates, means by scale and votes by emotion. One with a gap in its place is left out.

    Each emotion with votes on enough images gets a mixture, weighted by those votes. Without two such emotions, the
    zones are the components of one unsupervised mixture.
    """
    rows, fewest = np.flatnonzero(~np.isnan(points).any(axis=1)), fewest_points(points.shape[1])
    if len(rows) < 2 * fewest:
        raise Refusal(
            f"Finding regions in {counted(points.shape[1], 'dimension')} takes at least {2 * fewest} rated images "
            f"with a value on every axis, and this study has {len(rows)}."
        )
    emotions = np.flatnonzero([effective_size(each) >= fewest for each in votes[rows].T])
    if len(emotions) < 2:
        emotions = emotions[:0]
    weights = votes[rows][:, emotions].T if len(emotions) else np.ones((1, len(rows)))
    points, z, values = points[rows], standardise(values)[rows], values[rows]
    low, span = points.min(axis=0), np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    scaled, rng = (points - low) / span, np.random.default_rng(seed)
    ridge, most = _ridge(scaled), MOST_PARTS if len(emotions) else MOST_ZONES
    parts, bics, held, fitted = [], [], [], np.zeros(len(rows), bool)
    for done, each in enumerate(weights):
        progress("Fitting the regions", done, len(weights))
        some = rng.permutation(np.flatnonzero(each))[:MOST_FITTED]
        mixture, bic = best_mixture(scaled[some], each[some], ridge, most, seed)
        posterior, prior = mixture.posterior(scaled)[0], each.sum() / weights.sum()
        for at in np.argsort(-mixture.weights, kind="stable"):
            parts.append((prior * mixture.weights[at], mixture.means[at], mixture.covariances[at], done))
            held.append(posterior[at] * each)
        bics.append(bic)
        fitted[some] = True
    shares, means, covariances, owner = map(np.array, zip(*parts, strict=True))
    whole = Mixture(shares, low + means * span, covariances * np.outer(span, span))
    zone = owner if len(emotions) else np.arange(len(parts))
    of_zones = weights if len(emotions) else np.array(held)
    profiles = of_zones @ np.nan_to_num(z) / np.maximum(of_zones @ ~np.isnan(z), 1e-12)
    shapes = [_extended(points, values, *each) for each in zip(held, whole.means, whole.covariances, strict=True)]
    centres, spreads = map(np.array, zip(*shapes, strict=True))
    facts = zone, emotions, np.array(bics), int(fitted.sum()), whole.peaks(), profiles, centres, spreads
    return Zones(whole.weights, whole.means, whole.covariances, *facts)


def _ridge(scaled: Floats) -> Floats:
    """Where values come in steps, as whole grades do, it is wide enough that a Gaussian on one step gains nothing."""
    steps = [np.diff(np.unique(axis.round(9))) for axis in scaled.T]
    return np.array([max(RIDGE, np.median(each) ** 2 / (2 * np.pi)) if len(each) else RIDGE for each in steps])


def _extended(points: Floats, values: Floats, held: Floats, mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """A Gaussian on the axes, carried on to the scales by their regression on the axes among its own images."""
    design, root = np.column_stack([np.ones(len(points)), points - mean]), np.sqrt(held + 1e-9)
    fits, residuals = np.zeros((design.shape[1], values.shape[1])), np.zeros(values.shape)
    for scale, has in enumerate(~np.isnan(values.T)):
        weighted, target = design[has] * root[has, None], values[has, scale] * root[has]
        fits[:, scale] = np.linalg.lstsq(weighted, target)[0]
        residuals[has, scale] = (target - weighted @ fits[:, scale]) / np.linalg.norm(root[has])
    slopes = np.hstack([np.eye(len(mean)), fits[1:]])
    spread = slopes.T @ covariance @ slopes + np.pad(residuals.T @ residuals, (len(mean), 0))
    return np.concatenate([mean, fits[0]]), spread
