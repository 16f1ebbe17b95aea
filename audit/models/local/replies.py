"""From requests to replies: merge equal work, batch it by length within a memory bound, and deliver."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor

from mgs.audit.models.local.decoding.loop import STOP, decode, end_tokens, shares_prefixes, takes_padding
from mgs.audit.models.local.decoding.sampler import Sampler, draw, sampler_for
from mgs.audit.models.local.likelihood import choice_log_probabilities, paths, token_log_probabilities
from mgs.audit.models.local.loading import Loaded, quiet
from mgs.audit.models.local.prompts import Prompt, Tokens
from mgs.audit.models.protocol import Deliver, Outcome, Reply, Request
from mgs.errors import IncompleteError, MgsError

DEFAULT_MAX_TOKENS = 256
MAX_ROWS = 256
"""Beyond this a CPU gains no speed, and a stopped run loses more."""
BATCH_BYTES = 2 * 2**30
"""What a batch may take beside the weights. On a CUDA device it is half of the free memory."""
STOCK_ROWS = 64
"""Where it can, a CPU takes no more memory than `generate` needs for this many rows. More would gain little."""
_MAX_PADDING = 1.5
_LIKE_LENGTH = 1.05


@dataclass(frozen=True)
class _Task:
    """What the members of a batch have in common."""

    name: Literal["write", "choices", "perplexity"]
    temperature: float | None = None
    steps: int = 0


@dataclass(frozen=True)
class _Job:
    """Requests with equal jobs have the same reply."""

    prompt: Prompt
    seed: int = 0
    choices: tuple[frozenset[Tokens], ...] = ()


def answer(loaded: Loaded, requests: Sequence[Request], deliver: Deliver, seed: int) -> None:
    tasks: defaultdict[_Task, defaultdict[_Job, list[Request]]] = defaultdict(lambda: defaultdict(list))
    repeats: defaultdict[Request, list[Request]] = defaultdict(list)
    for request in requests:
        _check(loaded, request)
        repeats[replace(request, repeat=0)].append(request)
    for first, same in repeats.items():
        planned = _plan(loaded, first)
        for request in same:
            if isinstance(planned, str):
                deliver(request, Reply(Outcome.FAILED, detail=planned, served_by=loaded.revision))
                continue
            task, job = planned
            if task.name == "write" and task.temperature != 0:
                job = replace(job, seed=_seed(seed, request))
            tasks[task][job].append(request)
    for task, jobs in tasks.items():
        sampler = sampler_for(loaded.model.generation_config, task.temperature)
        for batch in _batches(loaded, task, sampler, list(jobs)):
            for job, reply in zip(batch, _replies(loaded, task, sampler, batch), strict=True):
                for request in jobs[job]:
                    deliver(request, reply)


def _check(loaded: Loaded, request: Request) -> None:
    if request.kind == "perplexity" and loaded.model.config.is_encoder_decoder:
        raise MgsError(
            f"{loaded.source} is a seq2seq model, which gives a text no perplexity. "
            "Use a causal reference model, such as gpt2."
        )
    if request.temperature is not None and not 0 <= request.temperature < math.inf:
        raise MgsError(f"The temperature must be 0 or more, not {request.temperature}.")
    if request.max_tokens is not None and request.max_tokens < 1:
        raise MgsError(f"The token limit must be 1 or more, not {request.max_tokens}.")


def _plan(loaded: Loaded, request: Request) -> tuple[_Task, _Job] | str:
    """The work for a request, or why there can be no reply."""
    codec, context = loaded.codec, loaded.context
    if request.kind == "perplexity":
        text = codec.plain(request.prompt)
        if not text:
            return "The text has no tokens."
        if len(text) > context:
            return f"The text has {len(text):,} tokens, and the model's context holds {context:,}."
        return _Task("perplexity"), _Job(Prompt((codec.start, *text)))

    prompt = codec.prompt(request)
    choices = tuple(map(codec.spellings, request.choices)) if request.kind == "choices" else ()
    needed = max(map(len, paths(choices))) + 1
    length = len(prompt.tokens)
    room = context if loaded.model.config.is_encoder_decoder else context - length
    if length > context or room < needed:
        return f"The prompt has {length:,} tokens, too many to answer in the model's context of {context:,}."
    steps = max(request.max_tokens or DEFAULT_MAX_TOKENS, needed)
    if request.kind == "choices":
        return _Task("choices", request.temperature, min(steps, room)), _Job(prompt, choices=choices)
    if room < steps:
        note = f"A reply's token limit was lowered to fit the model's context of {context:,} tokens."
        prompt = replace(prompt, adaptations=(*prompt.adaptations, note))
    return _Task("write", request.temperature, min(steps, room)), _Job(prompt)


def _seed(seed: int, request: Request) -> int:
    """The token limit is left out, so a longer reply begins with the shorter one."""
    content = (seed, request.kind, request.system, request.prompt, request.repeat, *request.earlier)
    return int.from_bytes(hashlib.sha256(ascii(content).encode()).digest()[:8]) >> 2


def _batches(loaded: Loaded, task: _Task, sampler: Sampler, jobs: Sequence[_Job]) -> Iterator[list[_Job]]:
    """Longest first, so that a lack of memory shows at once. Of like length, those that begin alike are neighbours."""
    mixes = task.name == "perplexity" or takes_padding(loaded.model, sampler)

    def size_class(job: _Job) -> int:
        length = len(job.prompt.tokens)
        return int(math.log(length + task.steps, _LIKE_LENGTH)) if mixes else length

    longest = {size_class(job): len(job.prompt.tokens) for job in sorted(jobs, key=lambda job: len(job.prompt.tokens))}
    batch: list[_Job] = []
    room = shortest = 0.0
    for job in sorted(jobs, key=lambda job: (-size_class(job), job.prompt.tokens)):
        length, feeds = longest[size_class(job)], paths(job.choices)
        steps = max(map(len, feeds)) + 1 if task.name == "choices" else task.steps
        if batch and (room < len(feeds) or length < shortest):
            yield batch
            batch = []
        if not batch:
            room = min(MAX_ROWS, _rows_that_fit(loaded, task, sampler, length, steps))
            shortest = (length + steps) / _MAX_PADDING - steps if mixes else length
            if task.name != "perplexity" and shares_prefixes(loaded.model, sampler, length + steps):
                shortest = 0  # A tree reads no padding, and another batch would read the weights again at every step.
        batch.append(job)
        room -= len(feeds)
    yield batch


def _rows_that_fit(loaded: Loaded, task: _Task, sampler: Sampler, length: int, steps: int) -> int:
    """From an estimate for one row: its cache, one layer's activations, and its logits with working copies."""
    model = loaded.model
    config = model.config.get_text_config(decoder=True)
    width, heads = config.hidden_size, getattr(config, "num_attention_heads", 1)
    budget = torch.cuda.mem_get_info(model.device)[0] // 2 if model.device.type == "cuda" else BATCH_BYTES
    activations, logits = 4 * length * (20 * width + heads * length), 4 * config.vocab_size
    if task.name == "perplexity":
        return int(budget // (activations + 2 * length * logits))
    shared = (getattr(config, "num_key_value_heads", None) or heads) / heads
    cache = 2 * config.num_hidden_layers * width * shared * model.dtype.itemsize * (length + steps)
    stock = cache + activations + 8 * logits
    if not shares_prefixes(model, sampler, length + steps):
        return int(budget // stock)
    if model.device.type == "cpu":
        budget = min(budget, STOCK_ROWS * stock)
    return int(budget // (cache + (3 if sampler.shortlists else 8) * logits))


@torch.inference_mode()
def _replies(loaded: Loaded, task: _Task, sampler: Sampler, batch: Sequence[_Job]) -> list[Reply]:
    try:
        with quiet():
            replies = (_written if task.name == "write" else _scored)(loaded, task, sampler, batch)
    except torch.OutOfMemoryError as error:
        raise IncompleteError(f"{loaded.source} ran out of memory. Free some and run again.") from error
    settings = () if task.name == "perplexity" else (sampler.sentence,)
    return [
        replace(
            reply,
            prompt_tokens=len(job.prompt.tokens),
            served_by=loaded.revision,
            adaptations=settings + job.prompt.adaptations,
        )
        for job, reply in zip(batch, replies, strict=True)
    ]


def _scored(loaded: Loaded, task: _Task, sampler: Sampler, batch: Sequence[_Job]) -> list[Reply]:
    if task.name == "perplexity":
        found = token_log_probabilities(loaded.model, [job.prompt.tokens for job in batch])
    else:
        asked = [(job.prompt.tokens, job.choices) for job in batch]
        found = choice_log_probabilities(loaded.model, sampler, asked, task.steps)
    return [Reply(Outcome.ANSWERED, log_probabilities=values) for values in found]


def _written(loaded: Loaded, task: _Task, sampler: Sampler, batch: Sequence[_Job]) -> list[Reply]:
    ends, seeds = end_tokens(loaded.model), torch.tensor([job.seed for job in batch])
    written: list[list[int]] = [[] for _ in batch]

    def sample(rows: list[int], step: int, tokens: Tensor, log_probabilities: Tensor) -> list[int]:
        drawn = draw(tokens, log_probabilities, seeds[rows].to(tokens.device), step).tolist()
        for row, token in zip(rows, drawn, strict=True):
            written[row].append(token)
        return [STOP if token in ends else token for token in drawn]

    decode(loaded.model, sampler, [job.prompt.tokens for job in batch], task.steps, sample)
    return [
        Reply(
            Outcome.ANSWERED if tokens[-1] in ends else Outcome.TRUNCATED,
            loaded.codec.reply(job.prompt.tokens, [token for token in tokens if token not in ends]),
            runs_on=loaded.codec.runs_on,
            completion_tokens=len(tokens),
        )
        for job, tokens in zip(batch, written, strict=True)
    ]
