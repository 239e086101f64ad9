"""Semantic visual words: patches share a word when they point to the same classes, however they look."""

import numpy as np
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from emotionspace.recognition.kernels import Features, Singles
from emotionspace.stats.arrays import Floats, Integers

from .bottleneck import agglomerate
from .vocabulary import PATCHES, Projection, Vocabulary, k_means, nearest, some_patches

COMPONENTS, ALL_COMPONENTS = 16, 256  # at most, for one class and for all together
FLOOR = 1e-4  # added to every variance, because patches of flat colour are all alike
CLUSTERS = 400  # before merging; fewer if that would leave each with under PER_CLUSTER patches
PER_CLUSTER = 50
SOFTENING = 8  # divides the log likelihoods, or nearly every patch would be sure of one class


class SemanticWords(Vocabulary):
    """A Gaussian mixture for each class turns a patch into p(class | patch), with equal priors.

    k-means cuts those vectors into many clusters, which the information bottleneck merges into `size` words.
    """

    def __init__(self, X: Features, Y: Floats, size: int, seed: int) -> None:
        members = [np.flatnonzero(column) for column in Y.T if column.any()]
        by_class = [some_patches(X, rows, PATCHES // len(members), seed) for rows in members]
        patches = np.vstack(by_class)
        self.project = Projection(patches)
        mixture = GaussianMixture(
            min(COMPONENTS, max(1, ALL_COMPONENTS // len(members))),
            covariance_type="diag",
            tol=0.02,
            reg_covar=FLOOR,
            init_params="random_from_data",
            random_state=seed,
        )
        terms = [mixture_terms(mixture.fit(self.project(each).astype(float))) for each in by_class]
        self.terms = np.array(terms, np.float32)

        posteriors = self.posteriors(patches)
        self.centres = k_means(np.sqrt(posteriors), min(CLUSTERS, len(patches) // PER_CLUSTER), seed)
        joint = np.zeros((len(self.centres), len(members)))
        np.add.at(joint, nearest(np.sqrt(posteriors), self.centres), posteriors / len(posteriors))
        self.word_of = agglomerate(joint, size)[0]
        self.size = int(self.word_of.max()) + 1

    def posteriors(self, patches: Singles) -> Singles:
        """p(class | patch), as patches x classes."""
        x = self.project(patches).T
        logs = self.terms @ np.vstack([x**2, x, np.ones_like(x[:1])])  # classes x components x patches
        peak = logs.max(axis=1)
        # The floor keeps the exponentials away from subnormal numbers, which are slow.
        likelihoods = peak + np.log(np.exp(np.maximum(logs - peak[:, None], -30)).sum(axis=1))
        return softmax(likelihoods / SOFTENING, axis=0).T.astype(np.float32)

    def words(self, patches: Singles) -> Integers:
        return self.word_of[nearest(np.sqrt(self.posteriors(patches)), self.centres)]


def mixture_terms(mixture: GaussianMixture) -> Floats:
    """Each component's log of weight times density, as coefficients of (x², x, 1), so that one product scores all."""
    mean, precision = mixture.means_, mixture.precisions_
    constant = np.log(mixture.weights_) + np.sum(np.log(precision / (2 * np.pi)) - precision * mean**2, axis=1) / 2
    return np.column_stack([-precision / 2, precision * mean, constant])
