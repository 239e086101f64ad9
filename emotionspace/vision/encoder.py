"""Images and texts as SigLIP 2 vectors, in one space: the cosine of two pooled vectors says how well they match."""

import io
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from emotionspace.vision import weights

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

T = TypeVar("T")

WIDTH, SIDE, PATCH, TOKENS = 768, 224, 16, 64
LAYERS = (4, 8, 11)  # the blocks, counted from 1, whose means over the patches follow the pooled vector
VIEWS = {
    name: slice(index * WIDTH, (index + 1) * WIDTH)
    for index, name in enumerate(["pooled", *(f"layer{layer}" for layer in LAYERS)])
}
VERSION = f"{weights.BUILD}-{'.'.join(map(str, LAYERS))}"
MOST_THREADS = 16  # each holds an image and its activations in memory


class ImageEncoder:
    def __init__(self) -> None:
        self._session = load(weights.location() / "image.onnx")

    def encode(self, files: Sequence[bytes]) -> NDArray[np.float32]:
        """A row for each file, with the columns of `VIEWS`. A file that cannot be decoded gets a row of NaN."""
        return image_rows(self._vector, files, len(VIEWS) * WIDTH)

    def _vector(self, square: Image.Image) -> NDArray[np.float32]:
        pooled, means = self._session.run(None, {"input": flattened(square)})
        return np.concatenate([_unit(pooled), *(means[0, layer - 1] for layer in LAYERS)])


class TextEncoder:
    def __init__(self) -> None:
        from tokenizers import Tokenizer, Truncation

        folder = weights.location()
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation = Truncation(TOKENS)
        self._tokenizer = tokenizer.compile()
        # The table is four times the size of the rest of the tower, and a text needs only a few of its rows.
        self._table = np.memmap(folder / "tokens.float16", np.float16, "r").reshape(-1, WIDTH)
        self._session = load(folder / "text.onnx")

    def token_ids(self, text: str) -> list[int]:
        """The text cut or padded to 64 tokens. The model expects lower case, which its tokenizer leaves to us."""
        return self._tokenizer.encode(text.lower().encode(errors="replace").decode()).ids

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of unit length for each text."""
        return _rows(self._vector, texts, WIDTH)

    def _vector(self, text: str) -> NDArray[np.float32]:
        tokens = self._table[self.token_ids(text)].astype(np.float32)
        return _unit(self._session.run(None, {"input": tokens[None]})[0])


def _session(graph: Path | bytes, unsigned: bool) -> "InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned)))
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def load(graph: Path, edit: Callable[[Path], bytes] | None = None) -> "InferenceSession":
    """A session whose integer products are exact on this processor, of the graph or of what `edit` makes of it.

    On x86 without VNNI, products with signed weights saturate at 16 bits. Unsigned weights never do, but they halve
    the speed elsewhere. So multiply the largest bytes once, and see.
    """
    probe = _session(graph.with_name("probe.onnx"), unsigned=False)
    (product,) = probe.run(None, {"input": np.ones((1, TOKENS, WIDTH), np.float32)})
    return _session(edit(graph) if edit else graph, unsigned=not np.allclose(product, WIDTH, rtol=0.01))


def image_rows(
    describe: Callable[[Image.Image], NDArray[np.float32]], files: Sequence[bytes], width: int
) -> NDArray[np.float32]:
    """A row for each file, made from its square. A file that cannot be decoded gets a row of NaN."""

    def row(file: bytes) -> NDArray[np.float32]:
        try:
            with Image.open(io.BytesIO(file)) as image:
                square = squeezed(image)
        except Exception:  # Pillow's decoders raise errors of many kinds
            return np.full(width, np.nan, np.float32)
        return describe(square)

    return _rows(row, files, width)


def _rows(row: Callable[[T], NDArray[np.float32]], items: Sequence[T], width: int) -> NDArray[np.float32]:
    # An item to a core, rather than all cores on each item: no core waits for another, or for the decoder.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        return np.array(list(pool.map(row, items)), np.float32).reshape(-1, width)


def squeezed(image: Image.Image) -> Image.Image:
    """The square that the encoder sees."""
    return image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def flattened(square: Image.Image) -> NDArray[np.float32]:
    """The square cut into patches, each flattened channel by channel, from -1 to 1."""
    pixels, across = np.asarray(square), SIDE // PATCH
    patches = pixels.reshape(across, PATCH, across, PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(1, across**2, -1)
    return patches / np.float32(127.5) - 1


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector.ravel() / np.linalg.norm(vector)
