"""SigLIP 2's two towers as 8-bit ONNX graphs, written straight from the publisher's weights.

Integer products are several times faster than float ones, but a few huge activations use up the whole range of a byte
and leave nothing for the rest. Two measures tame them, and neither needs calibration images:

- Between blocks the outliers sit in a few *channels*. So those values are held in a rotated basis, in which each
  outlier is spread over all channels. The rotation is folded into the weights and costs nothing at run time (the idea
  of QuaRot).
- After the GELU they sit in a few *tokens*. So there each token gets a scale of its own.

A graph takes one image or text at a time, so that a vector never depends on what it was encoded with.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, load, numpy_helper

Floats = NDArray[np.float32]
Tensors = Callable[[str], Floats]  # the publisher's tensor of a name

BLOCKS, HEADS, WIDTH = 12, 12, 768
CONTRIB = "com.microsoft"  # ONNX Runtime's own fused operators
GELU_FLOOR = 0.17  # a GELU never falls further below zero
GELU_ZERO = 16  # the byte that stands for a GELU of zero


def rotated(values: Floats, back: bool = False) -> Floats:
    """Rotate along the last axis by an all-pass chirp filter, which smears a spike evenly.

    It keeps each vector's mean as well as its length, so it commutes with layer normalisation.
    """
    frequency = np.arange(values.shape[-1] // 2 + 1)
    chirp = np.exp((-2j if back else 2j) * np.pi * frequency**2 / values.shape[-1])
    return np.fft.irfft(np.fft.rfft(values) * chirp.astype(np.complex64)).astype(np.float32)


class Linear(NamedTuple):
    weight: Floats  # outputs by inputs
    bias: Floats

    def after(self, norm: "Linear") -> "Linear":
        """Take over a layer normalisation's gain and shift, and read from the rotated basis."""
        return Linear(rotated(self.weight * norm.weight), self.bias + self.weight @ norm.bias)

    def rotating(self) -> "Linear":
        """Write to the rotated basis."""
        return Linear(rotated(self.weight.T).T, rotated(self.bias))

    def quantised(self) -> tuple[NDArray[np.int8], Floats]:
        """The weights as bytes, inputs by outputs, and the scale of each output."""
        scale = np.maximum(np.abs(self.weight).max(axis=1), 1e-12) / 127
        return np.rint(self.weight.T / scale).astype(np.int8), scale


class Tower:
    """A graph under construction. Its methods add nodes, and take and return the names of values."""

    def __init__(self, tensors: Tensors, prefix: str) -> None:
        self.tensor: Tensors = lambda name: tensors(f"{prefix}.{name}")
        self.positions = self.tensor("embeddings.position_embedding.weight")
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def layer(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def normalise(self, x: str) -> str:
        return self.node("LayerNormalization", x, np.ones(WIDTH, np.float32), epsilon=1e-6)

    def gelu(self, x: str) -> str:
        return self.node("FastGelu", x, domain=CONTRIB)

    def attend(self, query: str, key: str, value: str) -> str:
        return self.node("MultiHeadAttention", query, key, value, num_heads=HEADS, domain=CONTRIB)

    def in_floats(self, x: str, layer: Linear) -> str:
        return self.node("Add", self.node("MatMul", x, layer.weight.T), layer.bias)

    def in_bytes(self, x: str, layer: Linear) -> str:
        return self.node("DynamicQuantizeMatMul", x, *layer.quantised(), "", layer.bias, domain=CONTRIB)

    def in_bytes_by_token(self, x: str, layer: Linear) -> str:
        """The same for the output of a GELU, with a scale for each token."""
        peak = self.node("ReduceMax", x, [-1])
        scale = self.node("Div", peak, np.float32(255 - GELU_ZERO))
        scale = self.node("Max", scale, np.float32(GELU_FLOOR / GELU_ZERO))
        zeros = np.full(len(self.positions), GELU_ZERO, np.uint8)
        x = self.node("QuantizeLinear", x, self.node("Reshape", scale, [-1]), zeros, axis=1)
        weight, weight_scale = layer.quantised()
        x = self.node("MatMulIntegerToFloat", x, weight, np.float32(1), weight_scale, zeros[0], domain=CONTRIB)
        return self.node("Add", self.node("Mul", x, scale), layer.bias)

    def block(self, x: str, name: str, exact: bool) -> str:
        project, narrow = (self.in_floats, self.in_floats) if exact else (self.in_bytes, self.in_bytes_by_token)
        normal, norm = self.normalise(x), self.layer(f"{name}.layer_norm1")
        projections = (self.layer(f"{name}.self_attn.{part}_proj").after(norm) for part in "qkv")
        attended = self.attend(*(project(normal, projection) for projection in projections))
        x = self.node("Add", x, project(attended, self.layer(f"{name}.self_attn.out_proj").rotating()))
        widen = self.layer(f"{name}.mlp.fc1").after(self.layer(f"{name}.layer_norm2"))
        hidden = self.gelu(project(self.normalise(x), widen))
        return self.node("Add", x, narrow(hidden, self.layer(f"{name}.mlp.fc2").rotating()))

    def blocks(self, embedding: Linear) -> list[str]:
        """Embed the graph's input and run it through the blocks. Returns each block's output, rotated."""
        states = [self.in_floats("input", Linear(embedding.weight, embedding.bias + self.positions).rotating())]
        for index in range(BLOCKS):
            # Rounding in the first block does more harm than in the other eleven together, so it stays in floats.
            states.append(self.block(states[-1], f"encoder.layers.{index}", exact=index == 0))
        return states[1:]

    def model(self, *outputs: str) -> ModelProto:
        graph = helper.make_graph(
            self.nodes,
            "tower",
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, *self.positions.shape])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, ir_version=10, opset_imports=opsets)


def image_graph(tensors: Tensors) -> ModelProto:
    """From 196 flattened patches to the pooled vector, and each block's mean over the patches."""
    tower = Tower(tensors, "vision_model")
    patches = tower.layer("embeddings.patch_embedding")
    states = tower.blocks(Linear(patches.weight.reshape(WIDTH, -1), patches.bias))

    average = tower.constant(np.full((1, len(tower.positions)), 1 / len(tower.positions), np.float32))
    means = tower.node("Concat", *(tower.node("MatMul", average, state) for state in states), axis=1)
    means = tower.node("MatMul", means, rotated(np.eye(WIDTH, dtype=np.float32), back=True))

    # The head is one learnt query that attends to the patches. It leaves a single token, so floats cost little.
    stacked = (np.split(tower.tensor(f"head.attention.in_proj_{part}"), 3) for part in ("weight", "bias"))
    query, key, value = map(Linear, *stacked)
    normal, norm = tower.normalise(states[-1]), tower.layer("post_layernorm")
    x = tower.attend(
        tower.constant(tower.tensor("head.probe") @ query.weight.T + query.bias),
        tower.in_bytes(normal, key.after(norm)),
        tower.in_bytes(normal, value.after(norm)),
    )
    x = tower.in_floats(x, tower.layer("head.attention.out_proj"))
    normal = tower.node("LayerNormalization", x, *tower.layer("head.layernorm"), epsilon=1e-6)
    hidden = tower.gelu(tower.in_floats(normal, tower.layer("head.mlp.fc1")))
    return tower.model(tower.node("Add", x, tower.in_floats(hidden, tower.layer("head.mlp.fc2"))), means)


def pooled_by_region(image_graph: Path, members: NDArray[np.bool_]) -> bytes:
    """The image graph with a pooled vector for each region, where `members` is regions x patches.

    The head's query is asked once for each region, and is allowed to see only that region's patches.
    """
    model = load(image_graph)
    head = [node for node in model.graph.node if node.op_type == "MultiHeadAttention"][-1]
    query = next(constant for constant in model.graph.initializer if constant.name == head.input[0])
    query.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(query).repeat(len(members), axis=1), query.name))
    bias = np.where(members, 0, -1e4).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(bias[None, None], "regions"))
    head.input.extend(["", "", "regions"])  # the operator's sixth input is added to the attention's scores
    return model.SerializeToString()


def text_graph(tensors: Tensors) -> ModelProto:
    """From 64 rows of the token table to the pooled vector, which is read off the last token."""
    tower = Tower(tensors, "text_model")
    states = tower.blocks(Linear(np.eye(WIDTH, dtype=np.float32), np.zeros(WIDTH, np.float32)))
    last = tower.normalise(tower.node("Gather", states[-1], [-1], axis=1))
    return tower.model(tower.in_floats(last, tower.layer("head").after(tower.layer("final_layer_norm"))))


def probe_graph(tensors: Tensors) -> ModelProto:
    """The sum of each token's channels, by the towers' integer product and with every weight at its largest."""
    tower = Tower(tensors, "text_model")
    return tower.model(tower.in_bytes("input", Linear(np.ones((16, WIDTH), np.float32), np.zeros(16, np.float32))))
