"""Spaces from pandas DataFrames, with no Django, no data folder and nothing written to disk."""

from .space import Space, fit

__all__ = ["Space", "fit"]
