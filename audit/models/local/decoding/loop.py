"""Running a model token by token. A `Pick` decides each token, so sampling and scoring share one loop."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessorList, RepetitionPenaltyLogitsProcessor

from mgs.audit.models.local.decoding.batches import CausalBatch, Seq2SeqBatch, batch_type, padded
from mgs.audit.models.local.decoding.cache import reserved_cache
from mgs.audit.models.local.decoding.prefixes import reads_trees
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

    if not sampler.rules and (batch := batch_type(model)):
        _own_loop(batch(model, prompts, steps), steps, sampler.repetition_penalty, choose)
    else:
        _generate(model, prompts, steps, choose)


def takes_padding(model: Any, sampler: Sampler) -> bool:
    """Elsewhere padding could reach a recurrent state, or count toward a rule such as `min_length`."""
    return not sampler.rules and bool(model.config.is_encoder_decoder or batch_type(model))


def shares_prefixes(model: Any, sampler: Sampler, length: int) -> bool:
    """Whether prompts are read as a tree, in passes of bounded size. `length` counts the reply too."""
    causal = not sampler.rules and batch_type(model) is CausalBatch
    return causal and reads_trees(model, reserved_cache(model.config, 1, length))


def end_tokens(model: Any) -> Collection[int]:
    ends = model.generation_config.eos_token_id
    return {ends} if isinstance(ends, int) else set(ends or ())


def check_numbers(model: Any, log_probabilities: Tensor) -> None:
    if log_probabilities.isnan().any():
        raise MgsError(
            f"{model.name_or_path} gives NaN in place of probabilities. Its weights are damaged, "
            f"or they overflow in {model.dtype}."
        )


_Choose = Callable[[list[int], int, Tensor], list[int]]


def _own_loop(batch: CausalBatch | Seq2SeqBatch, steps: int, penalty: float, choose: _Choose) -> None:
    """A finished row leaves the batch."""
    penalize: Any = RepetitionPenaltyLogitsProcessor(penalty)
    scores = batch.start()
    rows = list(range(len(scores)))
    for step in range(steps):
        scores = scores.to(batch.history.device, torch.float32)
        tokens = choose(rows, step, scores if penalty == 1 else penalize(batch.history, scores))
        kept = _fill_gaps([token != STOP for token in tokens])
        if not kept or step == steps - 1:
            return
        if len(kept) < len(rows):
            rows = [rows[i] for i in kept]
            batch.keep(batch.history.new_tensor(kept))
        scores = batch.advance(batch.history.new_tensor([[tokens[i]] for i in kept]))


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
