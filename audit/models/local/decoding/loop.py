"""Running a model token by token. A `Pick` decides each token, so sampling and scoring share one loop."""

import inspect
from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationMixin, LogitsProcessorList, RepetitionPenaltyLogitsProcessor

from mgs.audit.models.local.decoding.cache import has_plain_cache, reserved_cache
from mgs.audit.models.local.decoding.sampler import Sampler
from mgs.audit.models.local.prompts import Tokens
from mgs.errors import MgsError

STOP = -1

Pick = Callable[[list[int], int, Tensor, Tensor], list[int]]
"""Given the unfinished rows, the step and those rows' `Sampler.candidates`: a token or STOP for each."""


def decode(model: Any, sampler: Sampler, prompts: Sequence[Tokens], steps: int, pick: Pick) -> None:
    """Ask `pick` for up to `steps` tokens after each prompt. Their lengths may differ if `takes_padding`."""

    def choose(rows: list[int], step: int, scores: Tensor) -> list[int]:
        tokens, log_probabilities = sampler.candidates(scores)
        check_numbers(model, log_probabilities)
        return pick(rows, step, tokens, log_probabilities)

    if _fits_own_loop(model, sampler):
        _own_loop(model, prompts, steps, sampler.repetition_penalty, choose)
    else:
        _generate(model, prompts, steps, choose)


def takes_padding(model: Any, sampler: Sampler) -> bool:
    """Elsewhere padding could reach a recurrent state, or count toward a rule such as `min_length`."""
    return not sampler.rules if model.config.is_encoder_decoder else _fits_own_loop(model, sampler)


def end_tokens(model: Any) -> Collection[int]:
    ends = model.generation_config.eos_token_id
    return {ends} if isinstance(ends, int) else set(ends or ())


def check_numbers(model: Any, log_probabilities: Tensor) -> None:
    if log_probabilities.isnan().any():
        raise MgsError(
            f"{model.name_or_path} gives NaN in place of probabilities. Its weights are damaged, "
            f"or they overflow in {model.dtype}."
        )


def padded(prompts: Sequence[Tokens], device: torch.device, left: bool) -> tuple[Tensor, Tensor]:
    """Tokens and mask. A row is padded with its own first token, which no repetition penalty can notice."""
    width = max(map(len, prompts))

    def pad(row: Tokens, filler: Tokens) -> Tokens:
        gap = filler * (width - len(row))
        return gap + row if left else row + gap

    tokens = torch.tensor([pad(prompt, prompt[:1]) for prompt in prompts], device=device)
    return tokens, torch.tensor([pad((1,) * len(prompt), (0,)) for prompt in prompts], device=device)


_Choose = Callable[[list[int], int, Tensor], list[int]]


def _fits_own_loop(model: Any, sampler: Sampler) -> bool:
    return (
        not sampler.rules
        and not model.config.is_encoder_decoder
        and type(model).prepare_inputs_for_generation is GenerationMixin.prepare_inputs_for_generation
        and {"cache", "position_ids", "logits_to_keep"} <= inspect.signature(model.forward).parameters.keys()
        and not getattr(model, "_is_stateful", False)
        and has_plain_cache(model.config)
    )


def _own_loop(model: Any, prompts: Sequence[Tokens], steps: int, penalty: float, choose: _Choose) -> None:
    """Equal prompts are read once, and a finished row leaves the batch."""
    distinct = {prompt: place for place, prompt in enumerate(dict.fromkeys(prompts))}
    history, mask = padded(list(distinct), model.device, left=True)
    cache = reserved_cache(model.config, len(prompts), history.shape[1] + steps - 1)
    penalize: Any = RepetitionPenaltyLogitsProcessor(penalty)

    def next_scores(new: int) -> Tensor:
        logits = model(
            input_ids=history[:, -new:],
            attention_mask=mask,
            position_ids=(mask.cumsum(1)[:, -new:] - 1).clamp(min=0),
            cache=cache,
            use_cache=True,
            logits_to_keep=1,
        ).logits
        scores: Tensor = logits[:, -1].to(history.device, torch.float32)
        return scores if penalty == 1 else penalize(history, scores)

    rows = list(range(len(prompts)))
    places = [distinct[prompt] for prompt in prompts]  # Where each of `rows` is in the cache.
    scores = next_scores(history.shape[1])[places]
    for step in range(steps):
        tokens = choose(rows, step, scores)
        kept = _fill_gaps([token != STOP for token in tokens])
        if not kept or step == steps - 1:
            return
        rows, places = [rows[i] for i in kept], [places[i] for i in kept]
        if places != list(range(len(history))):
            index = history.new_tensor(places)
            cache.batch_select_indices(index)
            history, mask, places = history[index], mask[index], list(range(len(rows)))
        history = torch.cat([history, history.new_tensor([[tokens[i]] for i in kept])], dim=1)
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        scores = next_scores(1)


def _fill_gaps(alive: Sequence[bool]) -> list[int]:
    """The places of the live rows, with the last ones moved into the gaps so that the others stay put."""
    count = sum(alive)
    last = (place for place in range(count, len(alive)) if alive[place])
    return [place if alive[place] else next(last) for place in range(count)]


def _generate(model: Any, prompts: Sequence[Tokens], steps: int, choose: _Choose) -> None:
    """`generate` applies the model's rules and then decodes greedily, from scores that leave it one token."""
    input_ids, mask = padded(prompts, model.device, left=False)
    rows, step = list(range(len(prompts))), 0

    def force(_: Tensor, scores: Tensor) -> Tensor:
        nonlocal rows, step
        picked = dict(zip(rows, choose(rows, step, scores[rows]), strict=True)) if rows else {}
        rows, step = [row for row in rows if picked[row] != STOP], step + 1
        forced = torch.zeros_like(scores)
        forced[rows, [picked[row] for row in rows]] = 1
        return forced

    def finished(tokens: Tensor, *_: object, **__: object) -> Tensor:
        return torch.full((len(tokens),), not rows, device=tokens.device)

    model.generate(
        input_ids=input_ids,
        attention_mask=mask,
        max_new_tokens=steps,
        do_sample=False,
        num_beams=1,
        num_return_sequences=1,
        penalty_alpha=None,
        stop_strings=None,
        watermarking_config=None,
        max_time=None,
        logits_processor=LogitsProcessorList([force]),
        stopping_criteria=[finished],
    )
