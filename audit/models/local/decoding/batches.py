"""The rows of a batch between two steps of decoding, for causal and for seq2seq models."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin

from mgs.audit.models.local.decoding.cache import has_plain_cache, reserved_cache
from mgs.audit.models.local.decoding.prefixes import read_tree, reads_trees
from mgs.audit.models.local.prompts import Tokens


class CausalBatch:
    """`history` holds each row's tokens so far."""

    def __init__(self, model: Any, prompts: Sequence[Tokens], steps: int) -> None:
        self._model, self._prompts = model, prompts
        self.history, self._mask = padded(prompts, model.device, left=True)
        self._cache = reserved_cache(model.config, len(prompts), self.history.shape[1] + steps - 1)

    def start(self) -> Tensor:
        """The logits of each row's first token."""
        if reads_trees(self._model, self._cache):
            return read_tree(self._model, self._prompts, self._cache)
        firsts, places = _distinct(self._prompts, self.history.device)
        logits = self._logits(self.history[firsts], self._mask[firsts])
        self._cache.batch_select_indices(places)
        return logits[places.to(logits.device)]

    def keep(self, rows: Tensor) -> None:
        self._cache.batch_select_indices(rows)
        self.history, self._mask = self.history[rows], self._mask[rows]

    def advance(self, tokens: Tensor) -> Tensor:
        """The logits after one more token in each row."""
        self.history = torch.cat([self.history, tokens], dim=1)
        self._mask = torch.nn.functional.pad(self._mask, (0, 1), value=1)
        return self._logits(tokens, self._mask)

    def _logits(self, tokens: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self._model(
            input_ids=tokens,
            attention_mask=mask,
            position_ids=(mask.cumsum(1)[:, -tokens.shape[1] :] - 1).clamp(min=0),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        ).logits
        return logits[:, -1]


class Seq2SeqBatch:
    """As `CausalBatch`. Equal prompts are encoded once."""

    def __init__(self, model: Any, prompts: Sequence[Tokens], steps: int) -> None:
        firsts, self._places = _distinct(prompts, model.device)
        tokens, self._mask = (each[firsts] for each in padded(prompts, model.device, left=False))
        self._encoded = model.get_encoder()(input_ids=tokens, attention_mask=self._mask)
        self._model, self.history = model, tokens[:, :0]
        self._cache = EncoderDecoderCache(DynamicCache(), DynamicCache())

    def start(self) -> Tensor:
        first = self._model.generation_config.decoder_start_token_id
        logits = self.advance(self.history.new_full((len(self.history), 1), first))
        self.keep(self._places)
        return logits[self._places.to(logits.device)]

    def keep(self, rows: Tensor) -> None:
        self._cache.batch_select_indices(rows)
        self.history, self._mask = self.history[rows], self._mask[rows]
        self._encoded = replace(self._encoded, last_hidden_state=self._encoded.last_hidden_state[rows])

    def advance(self, tokens: Tensor) -> Tensor:
        self.history = torch.cat([self.history, tokens], dim=1)
        logits: Tensor = self._model(
            encoder_outputs=self._encoded,
            attention_mask=self._mask,
            decoder_input_ids=tokens,
            cache=self._cache,
            use_cache=True,
        ).logits
        return logits[:, -1]


def batch_type(model: Any) -> type[CausalBatch | Seq2SeqBatch] | None:
    """None for a model that only `generate` can run."""
    if type(model).prepare_inputs_for_generation is not GenerationMixin.prepare_inputs_for_generation:
        return None
    looped = hasattr(model.config, "recurrent_kv_cache_mode")  # It adds layers of its own to the cache.
    if looped or getattr(model, "_is_stateful", False) or not has_plain_cache(model.config):
        return None
    takes = inspect.signature(model.forward).parameters.keys()
    if not model.config.is_encoder_decoder:
        return CausalBatch if {"cache", "position_ids", "logits_to_keep"} <= takes else None
    starts = isinstance(model.generation_config.decoder_start_token_id, int)
    return Seq2SeqBatch if starts and "cache" in takes else None


def padded(prompts: Sequence[Tokens], device: torch.device, left: bool) -> tuple[Tensor, Tensor]:
    """Tokens and mask. A row is padded with its own first token, which no repetition penalty can notice."""
    width = max(map(len, prompts))

    def pad(row: Tokens, filler: Tokens) -> Tokens:
        gap = filler * (width - len(row))
        return gap + row if left else row + gap

    tokens = torch.tensor([pad(prompt, prompt[:1]) for prompt in prompts], device=device)
    return tokens, torch.tensor([pad((1,) * len(prompt), (0,)) for prompt in prompts], device=device)


def _distinct(prompts: Sequence[Tokens], device: torch.device) -> tuple[Tensor, Tensor]:
    """A row for each distinct prompt, and each row's place among those."""
    rows = {prompt: row for row, prompt in enumerate(prompts)}
    places = {prompt: place for place, prompt in enumerate(rows)}
    return torch.tensor([*rows.values()], device=device), torch.tensor([places[p] for p in prompts], device=device)
