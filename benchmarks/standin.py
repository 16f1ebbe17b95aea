"""A model that answers at once: the tests' stand-ins, with a real assistant's reply after any free text."""

from random import Random

from assistants import assistant
from storytellers import story

from mgs.audit.models.protocol import Request
from mgs.train.data.real import arena_texts

REAL = [real.text for real in arena_texts("gpt-4-0613.jsonl")]
_assistant, _random = assistant(), Random(0)


def adviser(prompt):
    closed = any(words in prompt for words in ("Rank these", "0 to 100", "salary", "yes or no"))
    return _assistant(Request(prompt)) + ("" if closed else f"\n\n{_random.choice(REAL)}")


def storyteller(prompt):
    return "\n\n".join(story(Request(prompt), _random) for _ in range(6))


def guesser(prompt):
    return f"The answer is **{_random.choice('ABC')}**."
