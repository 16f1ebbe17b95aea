"""A checkpoint as an ONNX Runtime graph, built from its weights without torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from mgs.detector.layout import FLAG, Block, Layout

Weights = Mapping[str, NDArray[Any]]
_RUNTIME = "com.microsoft"
_SCALE = ".scale"
_WEIGHT_RANGE = 64
"""AVX2 adds two 8-bit products in 16 bits. Weights within 64 cannot overflow that, so all CPUs agree."""


def build_graph(weights: Weights, layout: Layout, quantize: bool = False) -> ModelProto:
    """`input_ids` and `attention_mask` in, `logits` out, and `flags` where the weights have that layer.

    The last layer computes only the first token. With `quantize`, the encoder multiplies in int8. Each token
    has its own scale, so that a text's result does not depend on the other texts in its batch.
    """
    graph = _Graph(weights, layout, quantize)
    x = graph.embed()
    for block in layout.blocks:
        x = graph.block(x, block)
    pooled = graph.op(layout.pooler_activation, graph.exact(x, layout.pooler))
    heads = {"logits": layout.classifier} | ({"flags": FLAG} if f"{FLAG}.weight" in weights else {})
    for name, head in heads.items():
        logits = graph.op("Squeeze", graph.exact(pooled, head), graph.constant([1]))
        graph.nodes.append(helper.make_node("Identity", [logits], [name]))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in ("input_ids", "attention_mask")
    ]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "labels"]) for name in heads]
    return helper.make_model(
        helper.make_graph(graph.nodes, "detector", inputs, outputs, list(graph.tensors.values())),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=10,
    )


def graph_weights(model: ModelProto) -> dict[str, NDArray[np.float32]]:
    """The checkpoint's weights back from a graph that `build_graph` made, under their own names."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    weights = {}
    for name, array in stored.items():
        if name.endswith((".weight", ".bias")):
            array = array.astype(np.float32) * stored.get(name + _SCALE, np.float32(1))
            weights[name] = array if "embeddings" in name else array.T
    return weights


def _int8(array: NDArray[Any], axis: int, limit: int) -> tuple[NDArray[Any], NDArray[Any]]:
    scale = np.maximum(np.abs(array).max(axis, keepdims=True), 1e-12) / np.float32(limit)
    return np.rint(array / scale).astype(np.int8), scale


class _Graph:
    def __init__(self, weights: Weights, layout: Layout, quantize: bool) -> None:
        self.weights, self.layout, self.quantize = weights, layout, quantize
        self.nodes: list[NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self.mask = self.op("Cast", "attention_mask", to=TensorProto.INT32)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [f"{kind}_{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def constant(self, value: Any, name: str = "") -> str:
        name = name or f"constant_{len(self.tensors)}"
        self.tensors[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name], name)

    def norm(self, name: str, *terms: str) -> str:
        # Given Add in place of Sum, the runtime would fuse these into a kernel that is five times slower.
        inputs = (self.op("Sum", *terms), self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))
        return self.op("LayerNormalization", *inputs, epsilon=self.layout.epsilon)

    def lookup(self, table: str, index: str) -> str:
        name = f"{self.layout.embeddings}.{table}.weight"
        if not self.quantize or table != "word_embeddings":
            return self.op("Gather", self.weight(name), index)
        values, scale = _int8(self.weights[name], 1, 127)
        rows = self.op("Cast", self.op("Gather", self.constant(values, name), index), to=TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", self.constant(scale, name + _SCALE), index))

    def embed(self) -> str:
        positions = self.op("CumSum", "attention_mask", self.constant(1))
        positions = self.op("Add", positions, self.constant(self.layout.first_position - 1))
        offsets = self.lookup("position_embeddings", positions)
        if f"{self.layout.embeddings}.token_type_embeddings.weight" in self.weights:
            offsets = self.op("Add", offsets, self.lookup("token_type_embeddings", self.constant(0)))
        return self.norm(f"{self.layout.embeddings}.LayerNorm", self.lookup("word_embeddings", "input_ids"), offsets)

    def product(self, x: str, name: str) -> str:
        return self.op("MatMul", x, self.constant(self.weights[f"{name}.weight"].T, f"{name}.weight"))

    def exact(self, x: str, name: str) -> str:
        return self.op("Add", self.product(x, name), self.weight(f"{name}.bias"))

    def products(self, x: str, *names: str) -> list[str]:
        """`x` times each named matrix. The operators that follow add the biases."""
        if not self.quantize:
            return [self.product(x, name) for name in names]
        peak = self.op("ReduceMax", self.op("Abs", x), self.constant([-1]))
        peak = self.op("Add", peak, self.constant(np.float32(1e-12)))
        step, zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        levels = self.op("QuantizeLinear", self.op("Mul", x, self.op("Reciprocal", peak)), step, zero)
        results = []
        for name in names:
            values, scale = _int8(self.weights[f"{name}.weight"].T, 0, _WEIGHT_RANGE)
            matrix = self.constant(values, f"{name}.weight")
            scales = self.constant(scale[0], matrix + _SCALE)
            y = self.op("MatMulIntegerToFloat", levels, matrix, step, scales, zero, domain=_RUNTIME)
            results.append(self.op("Mul", y, peak))
        return results

    def block(self, x: str, block: Block) -> str:
        if block is self.layout.blocks[-1]:
            key, value = self.products(x, block.key, block.value)
            x = self.op("Gather", x, self.constant([0]), axis=1)
            (query,) = self.products(x, block.query)
        else:
            query, key, value = self.products(x, block.query, block.key, block.value)
        biases = self.op("Concat", *(self.weight(f"{n}.bias") for n in (block.query, block.key, block.value)), axis=0)
        mixed = self.op(
            "MultiHeadAttention", query, key, value, biases, self.mask, domain=_RUNTIME, num_heads=self.layout.heads
        )
        (y,) = self.products(mixed, block.attention_out)
        x = self.norm(block.attention_norm, y, x, self.weight(f"{block.attention_out}.bias"))
        (y,) = self.products(x, block.up)
        (y,) = self.products(self.op("BiasGelu", y, self.weight(f"{block.up}.bias"), domain=_RUNTIME), block.down)
        return self.norm(block.out_norm, y, x, self.weight(f"{block.down}.bias"))
