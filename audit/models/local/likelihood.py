"""Exact log-probabilities: of the ways a reply can begin, and of a text's own tokens."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mgs.audit.models.local.decoding.batches import padded
from mgs.audit.models.local.decoding.loop import STOP, check_numbers, decode
from mgs.audit.models.local.decoding.sampler import Sampler
from mgs.audit.models.local.prompts import Tokens

FLOOR = -1e4
"""Stands for the logarithm of zero, which JSON cannot hold."""

Choices = Sequence[Collection[Tokens]]
"""For each choice, its spellings."""


def paths(choices: Choices) -> list[Tokens]:
    """The fewest token sequences to feed so that every spelling is scored. Single tokens need only `()`."""
    stems = {spelling[:-1] for spellings in choices for spelling in spellings} | {()}
    return sorted(stems - {stem[:end] for stem in stems for end in range(len(stem))})


def choice_log_probabilities(
    model: Any, sampler: Sampler, asked: Sequence[tuple[Tokens, Choices]], steps: int
) -> list[tuple[float, ...]]:
    """For each prompt and choice: log of the sum, over spellings, of the product of its tokens' chances."""
    fed = [(prompt, path) for prompt, choices in asked for path in paths(choices)]
    wanted: defaultdict[tuple[Tokens, Tokens], set[int]] = defaultdict(set)
    for prompt, choices in asked:
        for spelling in (spelling for spellings in choices for spelling in spellings):
            for end, token in enumerate(spelling):
                wanted[prompt, spelling[:end]].add(token)
    found: defaultdict[tuple[Tokens, Tokens], float] = defaultdict(lambda: -np.inf)

    def follow(rows: list[int], step: int, tokens: Tensor, log_probabilities: Tensor) -> list[int]:
        for row, candidates, values in zip(rows, tokens, log_probabilities, strict=True):
            prompt, stem = fed[row][0], fed[row][1][:step]
            hit = torch.isin(candidates, candidates.new_tensor(list(wanted[prompt, stem])))
            for token, value in zip(candidates[hit].tolist(), values[hit].tolist(), strict=True):
                found[prompt, (*stem, token)] = value
        return [next_token(*fed[row], step) for row in rows]

    def next_token(prompt: Tokens, path: Tokens, step: int) -> int:
        return path[step] if step < len(path) and found[prompt, path[: step + 1]] > -np.inf else STOP

    def total(prompt: Tokens, spellings: Collection[Tokens]) -> float:
        each = [sum(found[prompt, s[: end + 1]] for end in range(len(s))) for s in sorted(spellings)]
        return float(np.clip(np.logaddexp.reduce(each), FLOOR, 0))

    longest = max(len(path) for _, path in fed) + 1
    # A rule such as `forced_eos_token_id` acts on the last step, so it must see the real limit.
    decode(model, sampler, [prompt for prompt, _ in fed], steps if sampler.rules else longest, follow)
    return [tuple(total(prompt, spellings) for spellings in choices) for prompt, choices in asked]


def token_log_probabilities(model: Any, texts: Sequence[Tokens]) -> list[tuple[float, ...]]:
    """log P(token | the tokens before it) for all but the first token of each text, with no warping."""
    tokens, mask = padded([text[:-1] for text in texts], model.device, left=False)
    logits = model(input_ids=tokens, attention_mask=mask, use_cache=False).logits
    results = []
    for text, row in zip(texts, logits, strict=True):
        targets = torch.tensor(text[1:], device=row.device)
        values = -torch.nn.functional.cross_entropy(row[: len(targets)].float(), targets, reduction="none")
        check_numbers(model, values)
        results.append(tuple(values.clamp(min=FLOOR).tolist()))
    return results
