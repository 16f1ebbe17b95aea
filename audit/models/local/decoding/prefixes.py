"""Read a batch of prompts as a tree, so that what they begin with is computed once.

In sorted order, all that a prompt shares with earlier ones it shares with the one before it. The tokens after that
part are packed into one sequence without padding. A mask lets each see only its own prompt, at its own position.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicCache

from mgs.audit.models.local.decoding.cache import ReservedLayer
from mgs.audit.models.local.prompts import Tokens

CHUNK = 256
"""New tokens in a pass: enough for fast products, few enough that little attention is masked away."""


@dataclass(frozen=True)
class _Branch:
    prompt: Tokens
    shared: int
    """The tokens in common with the prompt before it."""


def reads_trees(model: Any, cache: DynamicCache) -> bool:
    """Whether the mask and the positions alone decide what a token sees."""
    plain = all(isinstance(layer, ReservedLayer) for layer in cache.layers)
    return plain and model.is_backend_compatible() and model.config._attn_implementation in ("sdpa", "eager")


def read_tree(model: Any, prompts: Sequence[Tokens], cache: Any) -> Tensor:
    """Fill a row of `cache` for each prompt, padded on the left. Gives the logits after each."""
    rows: defaultdict[Tokens, list[int]] = defaultdict(list)
    for row, prompt in enumerate(prompts):
        rows[prompt].append(row)
    width, logits = max(map(len, prompts)), {}
    past: list[tuple[Tensor, Tensor]] = []
    for chunk in _chunks(sorted(rows)):
        scratch: Any = DynamicCache()
        for index, states in enumerate(past if chunk[0].shared else ()):
            scratch.update(*(each[:, :, : chunk[0].shared] for each in states), index)
        paths, found = _read_chunk(model, chunk, scratch)
        for branch, path, row_logits in zip(chunk, paths, found, strict=True):
            logits[branch.prompt] = row_logits
            past = [(each.keys[:, :, path], each.values[:, :, path]) for each in scratch.layers]
            for layer, states in zip(cache.layers, past, strict=True):
                layer.put(rows[branch.prompt], width, *states)
    return torch.stack([logits[prompt] for prompt in prompts])


def _chunks(ordered: Sequence[Tokens]) -> Iterator[list[_Branch]]:
    chunk: list[_Branch] = []
    for before, prompt in pairwise([(), *ordered]):
        shared = next((i for i, (a, b) in enumerate(zip(before, prompt, strict=False)) if a != b), len(before))
        chunk.append(_Branch(prompt, shared))
        if sum(len(branch.prompt) - branch.shared for branch in chunk) >= CHUNK:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _read_chunk(model: Any, chunk: Sequence[_Branch], scratch: DynamicCache) -> tuple[list[Tensor], Tensor]:
    """For each prompt, where its tokens are in `scratch`, and the logits after it."""
    past = chunk[0].shared
    tokens = [token for branch in chunk for token in branch.prompt[branch.shared :]]
    positions = [place for branch in chunk for place in range(branch.shared, len(branch.prompt))]
    visible = torch.zeros(len(tokens), past + len(tokens), dtype=torch.bool)
    path, paths, start = torch.arange(past), [], 0
    for branch in chunk:
        end = start + len(branch.prompt) - branch.shared
        path = torch.cat([path[: branch.shared], torch.arange(past + start, past + end)])
        visible[start:end, path] = visible.new_ones(end - start, len(path)).tril(branch.shared)
        paths.append(path)
        start = end
    mask = torch.zeros_like(visible, dtype=model.dtype).masked_fill(~visible, torch.finfo(model.dtype).min)
    logits = model(
        input_ids=torch.tensor([tokens], device=model.device),
        attention_mask=mask[None, None].to(model.device),
        position_ids=torch.tensor([positions], device=model.device),
        cache=scratch,
        use_cache=True,
        logits_to_keep=torch.stack([path[-1] - past for path in paths]),
    ).logits
    return paths, logits[0]
