"""Classic image features of colour, lightness, texture, lines and shape, which need no download."""

from .properties import PROPERTIES
from .vector import VERSION, VIEWS, describe

__all__ = ["PROPERTIES", "VERSION", "VIEWS", "describe"]
