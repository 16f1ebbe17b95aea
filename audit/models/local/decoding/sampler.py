"""The distribution of the next token, and draws from it that do not depend on the batch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
import transformers
from torch import Tensor

# In the order in which `generate` applies them, each with the value that switches it off.
_WARPERS: dict[str, tuple[str, float | None]] = {
    "temperature": ("TemperatureLogitsWarper", 1),
    "top_h": ("TopHLogitsWarper", None),
    "top_k": ("TopKLogitsWarper", 0),
    "top_p": ("TopPLogitsWarper", 1),
    "min_p": ("MinPLogitsWarper", 0),
    "typical_p": ("TypicalLogitsWarper", 1),
    "epsilon_cutoff": ("EpsilonLogitsWarper", 0),
    "eta_cutoff": ("EtaLogitsWarper", 0),
}
# Settings that only `generate` applies. Most look at the length or the order of what came before.
_RULES: dict[str, float | None] = {
    "bad_words_ids": None,
    "begin_suppress_tokens": None,
    "encoder_no_repeat_ngram_size": 0,
    "encoder_repetition_penalty": 1,
    "exponential_decay_length_penalty": None,
    "forced_bos_token_id": None,
    "forced_eos_token_id": None,
    "guidance_scale": 1,
    "min_length": 0,
    "min_new_tokens": 0,
    "no_repeat_ngram_size": 0,
    "remove_invalid_values": False,
    "sequence_bias": None,
    "suppress_tokens": None,
}
_UNUSED = {"num_beams": 1, "penalty_alpha": 0, "stop_strings": None, "watermarking_config": None}
_DEFAULTS = {"temperature": 1.0, "top_k": 50}
_SPARE = 14
"""Candidates beyond the k-th, since top-k keeps every token that ties with it."""


@dataclass(frozen=True)
class Sampler:
    warping: dict[str, float]
    """Empty for greedy decoding."""
    repetition_penalty: float
    rules: tuple[str, ...]
    sentence: str

    @property
    def greedy(self) -> bool:
        return not self.warping

    @property
    def shortlists(self) -> bool:
        """Whether it works on a few candidates, and not on copies of all the logits."""
        return self.greedy or (self.warping.get("top_k", 0) > 0 and "top_h" not in self.warping)

    def candidates(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        """For each row, the tokens that can come next and their log-probabilities, of which some are -inf."""
        if self.greedy:
            best, tokens = scores.max(-1, keepdim=True)
            return tokens, best - best  # Zero, unless the model gave NaN.
        tokens, scores = self._shortlist(scores)
        for warper in self._warpers:
            scores = warper(None, scores)
        return tokens, scores.log_softmax(-1)

    def _shortlist(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        k = int(self.warping.get("top_k", 0))
        if self.shortlists and k < scores.shape[1] - _SPARE:
            best, tokens = scores.topk(k + _SPARE)
            if not (best[:, -1] == best[:, k - 1]).any():
                return tokens, best
        return torch.arange(scores.shape[1], device=scores.device).expand_as(scores), scores

    @cached_property
    def _warpers(self) -> list[Any]:
        return [getattr(transformers, _WARPERS[name][0])(value) for name, value in self.warping.items()]


def sampler_for(config: Any, temperature: float | None) -> Sampler:
    """The settings of a generation config, with `temperature` in place of its own unless that is None.

    It samples unless `temperature` is 0, as repeats must be separate samples.
    """
    stated = _changed(config, {name: off for name, (_, off) in _WARPERS.items()})
    warping: dict[str, float] = {}
    if temperature != 0:
        chosen = (_DEFAULTS if config.top_k is None else {}) | stated
        chosen["temperature"] = float(temperature or config.temperature or 1)
        warping = {name: chosen[name] for name in _WARPERS if name in chosen}
    penalty = _changed(config, {"repetition_penalty": 1})
    rules = tuple(_changed(config, _RULES))
    settings = ", ".join([*(f"{name} {value:g}" for name, value in (warping | penalty).items()), *rules])
    if not warping:
        sentence = f"Decoded greedily, with {settings}" if settings else "Decoded greedily"
    elif temperature is not None:
        sentence = f"Sampled with {settings}"
    elif config.do_sample:
        sentence = f"Sampled with the model's own settings: {settings}"
    else:
        sentence = f"Sampled with {settings}, as the model's own settings do not sample"
    if unused := _changed(config, _UNUSED):
        sentence += f"; not applied: {', '.join(unused)}"
    return Sampler(warping, float(penalty.get("repetition_penalty", 1)), rules, sentence + ".")


def draw(tokens: Tensor, log_probabilities: Tensor, seeds: Tensor, step: int) -> Tensor:
    """One token for each row: the argmax of log-probability + Gumbel noise, which is an exact sample.

    The noise is a hash of the row's seed, the step and the token. A generator's stream would tie it to
    the order of the rows and of the candidates.
    """
    bits = _mix(_mix(seeds + step)[:, None] + tokens)
    uniform = (_shift(bits, 41).float() + 0.5) / 2**23
    best = (log_probabilities - (-uniform.log()).log()).argmax(-1, keepdim=True)
    return tokens.gather(1, best)[:, 0]


def _mix(bits: Tensor) -> Tensor:
    """SplitMix64, with its constants as signed integers."""
    bits = bits * (0x9E3779B97F4A7C15 - 2**64)
    bits = (bits ^ _shift(bits, 30)) * (0xBF58476D1CE4E5B9 - 2**64)
    bits = (bits ^ _shift(bits, 27)) * (0x94D049BB133111EB - 2**64)
    return bits ^ _shift(bits, 31)


def _shift(bits: Tensor, by: int) -> Tensor:
    """An unsigned shift to the right."""
    return (bits >> by) & ((1 << (64 - by)) - 1)


def _changed(config: Any, neutral: dict[str, Any]) -> dict[str, Any]:
    values = {name: getattr(config, name, None) for name in neutral}
    return {name: value for name, value in values.items() if value not in (None, neutral[name], [])}
