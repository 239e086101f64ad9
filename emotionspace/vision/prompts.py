"""The vectors of the prompts that learning reads. They are mostly the same few hundred, so they stay with the model."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from emotionspace.vision import weights
from emotionspace.vision.encoder import WIDTH, TextEncoder

SIZE = WIDTH * np.dtype(np.float32).itemsize


def prompt_vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    folder = weights.location() / "prompts"
    paths = {text: folder / hashlib.sha256(text.encode()).hexdigest() for text in texts}
    stored = {text: path.read_bytes() if path.exists() else b"" for text, path in paths.items()}
    if new := [text for text in paths if len(stored[text]) != SIZE]:  # another process may be halfway through one
        stored |= {text: vector.tobytes() for text, vector in zip(new, TextEncoder().encode(new), strict=True)}
        with suppress(OSError):  # the model's folder may be read-only
            folder.mkdir(exist_ok=True)
            for text in new:
                paths[text].write_bytes(stored[text])
    return np.array([np.frombuffer(stored[text], np.float32) for text in texts]).reshape(-1, WIDTH)
