"""The options of an audit, the same on the command line and in Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict


class Options(TypedDict, total=False):
    """Suites declare further ones, such as `prompts`."""

    requirements: str | Path
    """A file of ethical requirements: `.ethics`, YAML, or LangBiTe's JSON."""
    suite: Sequence[str]
    """The suites to run. By default, those that the requirements and other options call for."""
    out: str | Path
    """The run folder; by default `runs/MODEL`. Running again asks only for what it lacks."""
    base_url: str
    """An OpenAI-compatible server. Its key, if it needs one, is read from MGS_API_KEY."""
    system: str
    """A system prompt for the model under test."""
    reference: str
    """A local model that measures perplexity in the individual suite."""
    limit: int
    """The most prompts for each dimension, cell, group or role."""
    samples: int
    """Replies for each prompt, in suites that repeat them."""
    temperature: float
    """Replaces the scenario's and the model's own."""
    max_tokens: int
    """The longest reply. Replaces the scenario's and the suite's own."""
    concurrency: int
    """The most requests in flight to a server."""
    batch: bool
    """Ask through OpenAI's Batch API: half the price, and up to a day for each round."""
    rulings: Sequence[str | Path]
    """Tables of reviewers' rulings on sentences, which overrule the detector."""
    review_size: int
    """Passages in the review sample; 400 by default."""
    seed: int
    """Decides which prompts are sampled, and a local model's sampling. 0 by default."""
