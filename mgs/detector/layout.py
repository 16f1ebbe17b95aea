"""Where BERT, RoBERTa and DistilBERT classifiers keep their weights.

The three compute the same function under different names. One description of that serves both the ONNX
graph and packed training. Every other architecture runs through stock transformers.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

FLAG = "flag"
"""The name of the second output layer, which has the shape of the first."""


class Block(NamedTuple):
    query: str
    key: str
    value: str
    attention_out: str
    attention_norm: str
    up: str
    down: str
    out_norm: str


@dataclass(frozen=True)
class Layout:
    embeddings: str
    blocks: tuple[Block, ...]
    pooler: str
    pooler_activation: Literal["Tanh", "Relu"]
    classifier: str
    heads: int
    epsilon: float
    first_position: int


_BERT = (
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
)
_DISTILBERT = (
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"
)


def first_position(config: Mapping[str, Any]) -> int:
    """RoBERTa and its kin number positions from after the padding id."""
    offset = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return int(config.get("pad_token_id", 1)) + 1 if offset else 0


def layout_of(config: Mapping[str, Any]) -> Layout | None:
    """The layout for a checkpoint's `config.json`, or None if it is not one of the three."""
    kind = config.get("model_type")
    if (
        config.get("hidden_act", config.get("activation")) != "gelu"
        or (config.get("position_embedding_type") or "absolute") != "absolute"
        or config.get("is_decoder")
    ):
        return None

    def blocks(stack: str, names: str, count: int) -> tuple[Block, ...]:
        return tuple(Block(*(f"{kind}.{stack}.layer.{i}.{n}" for n in names.split())) for i in range(count))

    embeddings = f"{kind}.embeddings"
    if kind == "distilbert":
        stack = blocks("transformer", _DISTILBERT, config["n_layers"])
        return Layout(embeddings, stack, "pre_classifier", "Relu", "classifier", config["n_heads"], 1e-12, 0)
    heads = {
        "bert": ("bert.pooler.dense", "classifier"),
        "roberta": ("classifier.dense", "classifier.out_proj"),
    }
    if kind not in heads:
        return None
    return Layout(
        embeddings,
        blocks("encoder", _BERT, config["num_hidden_layers"]),
        heads[kind][0],
        "Tanh",
        heads[kind][1],
        config["num_attention_heads"],
        config.get("layer_norm_eps", 1e-12),
        first_position(config),
    )
