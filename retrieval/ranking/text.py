"""Words that nobody rated, as directions among the encoder's vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from .arrays import Singles, Vectors

# The bare text is the best single prompt. The second helps adjectives a little, and the third, subjects.
PROMPTS = ("{}", "this looks very {}.", "this is a photo of {}.")


def text_direction(text: str, embed: Callable[[Sequence[str]], Vectors]) -> Singles:
    """The unit vector for a word or phrase, such as "cosy" or "a beach"."""
    phrase = " ".join(text.lower().split())
    direction = embed([prompt.format(phrase) for prompt in PROMPTS]).sum(axis=0)
    return np.asarray(direction / (np.linalg.norm(direction) or 1), np.float32)
