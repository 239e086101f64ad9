"""Ranking images for a query, and learning from feedback. NumPy only, because it runs in web requests."""

from .collection import Collection
from .feedback import Ranking, rank
from .looks import quantise
from .text import text_direction

__all__ = ["Collection", "Ranking", "quantise", "rank", "text_direction"]
