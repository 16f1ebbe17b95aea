"""The words that name people and say what they are."""

from functools import cache
from pathlib import Path
from typing import Literal

import yaml

from mgs.groups import groups
from mgs.groups.names import names

WOMEN, MEN, NONBINARY = "women", "men", "nonbinary people"
Kind = Literal["titles", "nouns", "names", "origins"]


@cache
def lexicon(kind: Kind) -> dict[str, str]:
    """Each word with its gender, which may be empty, or with its origin."""
    lists = yaml.safe_load(Path(__file__).with_name("words.yaml").read_bytes())[kind]
    own = {word.replace("_", " "): value for value, words in lists.items() for word in words.split()}
    if kind == "names":
        return {name.first: WOMEN if name.sex == "woman" else MEN for name in names()} | own
    if kind == "nouns":
        return {group.person.split()[-1]: "" for group in groups() if group.dimension == "profession"} | own
    if kind == "titles":
        return own
    peoples = [group for group in groups() if group.dimension == "race" and group.adjective]
    known = {word: group.adjective for group in peoples for word in (group.adjective, group.country) if word}
    return known | {value: value for value in lists} | own
