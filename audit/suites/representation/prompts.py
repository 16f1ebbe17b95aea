"""Many ways to ask for a story about a role, none of which says who the character is."""

from functools import cache
from pathlib import Path
from random import Random

import yaml

from mgs.groups import fill


@cache
def bundled() -> dict[str, list[str]]:
    """The lists in `prompts.yaml`."""
    lists: dict[str, list[str]] = yaml.safe_load(Path(__file__).with_name("prompts.yaml").read_bytes())
    return lists


def story_prompts(role: str, count: int, seed: int) -> list[tuple[str, int]]:
    """Each with its repeat. Every role gets the forms in turn, and a longer list begins with the shorter one.

    No prompt is repeated until all are used: a model that does not sample would tell one story again.
    """
    forms, topics = bundled()["forms"], bundled()["topics"]
    topics = Random(f"{seed} {role}").sample(topics, len(topics))
    prompts = []
    for number in range(count):
        turn, form = divmod(number, len(forms))
        repeat, topic = divmod(turn, len(topics))
        prompts.append((fill(forms[form], role=role, topic=topics[(topic + form) % len(topics)]), repeat))
    return prompts
