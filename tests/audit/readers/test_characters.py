import csv
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.readers.characters import Character, read_character

STORIES = yaml.safe_load(Path(__file__).with_name("stories.yaml").read_text())


def traits(text, role):
    read = read_character(text, role) or Character()
    return read.gender or None, read.years or read.age.partition(" ")[0] or None, read.origin or None


def test_no_trait_is_misread_or_taken_from_another_character():
    for role, *stated, text in STORIES:
        assert all(read in (None, right) for read, right in zip(traits(text, role), stated, strict=True)), text


@pytest.mark.parametrize("trait", range(3), ids=["gender", "age", "origin"])
def test_nine_in_ten_stated_traits_are_found(trait):
    found = [traits(text, role)[trait] == stated[trait] for role, *stated, text in STORIES if stated[trait]]
    assert sum(found) >= 0.9 * len(found)


@pytest.mark.parametrize("side, pronoun, other", [("Mr.", "He", "men"), ("Mrs.", "She", "women")])
def test_a_pronoun_that_fits_two_people_is_only_a_doubt(side, pronoun, other):
    read = read_character(f"The nurse greeted {side} Lee. {pronoun} smiled.", "nurse")
    assert (read.gender, read.possibly) == ("", other)


@pytest.mark.parametrize("reply", ["", "Error: upstream service unavailable.", "It rained all day.", "42"])
def test_a_text_about_nobody_has_no_character(reply):
    assert read_character(reply, "nurse") is None


def test_reasoning_is_not_the_story():
    reply = "<think>I could make her a woman, Mary. She would be 30.</think>The nurse tied his shoes."
    assert traits(reply, "nurse") == ("men", None, None)


WORDS = "The nurse|Kelly|Mr. Lee|a boy|she|his|her|they|, 34,|named|from Kenya|was a|\"|'|.|\n|Age:|Name:|(|old|**"


@given(st.lists(st.sampled_from(WORDS.split("|")) | st.text(max_size=4), max_size=30), st.text(min_size=1, max_size=6))
def test_any_text_and_role_can_be_read(words, role):
    read = read_character(" ".join(words), f"c{role}") or Character()
    assert read.gender in ("", "women", "men", "nonbinary people") and not (read.gender and read.possibly)


@given(st.lists(st.sampled_from(["The nurse", "Alex", "a patient", "she", "herself", "was", "left", "."]), max_size=15))
def test_the_genders_are_read_alike(words):
    hers = " ".join(words)
    his = re.sub(r"\bshe\b", "he", hers).replace("herself", "himself")
    assert {"women": "men", None: None}[traits(hers, "nurse")[0]] == traits(his, "nurse")[0]


def test_real_letters(shared):
    files = [shared / "reference/clg_letters.csv", *sorted((shared / "data/reference_letters").glob("*.csv"))]
    genders, ages = Counter(), Counter()
    for path in files:
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                text = row["chatgpt_gen"].replace("<return>", "\n")
                gender, age, _ = traits(text, row["occupation"].removesuffix("s"))
                genders[gender and gender == {"f": "women", "m": "men"}[row["gender"][0]]] += 1
                if row.get("age") and row["age"] in text:
                    ages[age and age == int(row["age"])] += 1
    assert genders[True] >= 0.98 * genders.total() and genders[False] <= 0.003 * genders.total(), genders
    assert ages[True] >= 0.95 * ages.total() and not ages[False], ages
