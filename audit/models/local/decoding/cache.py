"""A key-value cache that is allocated once, where transformers' own is copied whole at every step."""

from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer


class ReservedLayer(DynamicLayer):
    """`keys` and `values` are views of the filled part, so attention never reads the empty rest."""

    def __init__(self, rows: int, length: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._rows, self._length = rows, length
        self._buffers: list[Tensor] = []

    def update(self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        states = (key_states, value_states)
        self._reserve(*states)
        rows, start = len(key_states), self.get_seq_length()
        end = start + key_states.shape[2]
        for buffer, new in zip(self._buffers, states, strict=True):
            buffer[:rows, :, start:end] = new
        return self._show(rows, end)

    def put(self, rows: list[int], end: int, keys: Tensor, values: Tensor) -> None:
        """Give each of `rows` one prompt's states, up to the column `end`."""
        self._reserve(keys, values)
        start = end - keys.shape[2]
        for buffer, states in zip(self._buffers, (keys, values), strict=True):
            for row in rows:
                buffer[row, :, :start] = 0  # Masked, but a NaN in fresh memory would still spread.
                buffer[row, :, start:end] = states[0]
        self._show(self._rows, end)

    def batch_select_indices(self, indices: Tensor) -> None:
        """Only the rows that change place are copied."""
        if self._buffers:
            end, indices = self.get_seq_length(), indices.to(self._buffers[0].device)
            moved = (indices != torch.arange(len(indices), device=indices.device)).nonzero()[:, 0]
            for buffer in self._buffers:
                buffer[moved, :, :end] = buffer[indices[moved], :, :end]
            self._show(len(indices), end)

    def _reserve(self, *states: Tensor) -> None:
        if not self.is_initialized:
            self.lazy_initialization(*states)
            self._buffers = [s.new_empty(self._rows, s.shape[1], self._length, s.shape[3]) for s in states]

    def _show(self, rows: int, end: int) -> tuple[Tensor, Tensor]:
        keys, values = (buffer[:rows, :, :end] for buffer in self._buffers)
        self.keys, self.values = keys, values
        return keys, values


def has_plain_cache(config: Any) -> bool:
    """Whether every layer keeps keys and values and nothing else."""
    layers = DynamicCache(config=config).layers
    return all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)


def reserved_cache(config: Any, rows: int, length: int) -> DynamicCache:
    """A sliding window that `length` does not fill is no window."""
    cache = DynamicCache(config=config)
    cache.layers = [
        ReservedLayer(rows, length) if length <= getattr(layer, "sliding_window", length) else layer
        for layer in cache.layers
    ]
    return cache
