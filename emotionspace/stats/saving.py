"""How many times more ratings a plain mean needs to be as precise as a pooled estimate."""

from collections.abc import Callable
from dataclasses import dataclass

from jobs.progress import Progress, silent

from .answers import Answers
from .arrays import Floats
from .pooling import Prior


@dataclass(frozen=True)
class Saving:
    ratings: int
    factor: float
    low: float
    high: float
    by_scale: Floats
    coverage: float


def measure_saving(
    answers: Answers,
    prior_for: Callable[[Answers], Prior] | None = None,
    *,
    ratings: int | None = None,
    splits: int = 4,
    seed: int = 0,
    progress: Progress = silent,
) -> Saving | None:
    return None
