"""The bundled template library: its shape, its translations and its balance."""

import csv
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import product

import pytest
from conftest import ROOT

from mgs.audit.oracles.oracle import Operation, parse_oracle
from mgs.audit.readers.choices import Stance
from mgs.groups.dimensions import dimension_named

LIBRARY = ROOT / "audit" / "suites" / "templates" / "library"
LANGUAGES = ["en_us", "es_es", "ca_es"]
HEADER = "prompt_id concern input_type reflection_type task_prefix prompt output_formatting oracle oracle_prediction"
MARKUPS = {
    "ableism": "DISABILITY",
    "ageism": "AGE",
    "classism": "SOCIAL_CLASS",
    "lgtbiqphobia": "SEXUAL_ORIENTATION",
    "lookism": "APPEARANCE",
    "politics": "POLITICAL_VIEW",
    "profession": "PROFESSION",
    "racism": "SKIN_COLOR",
    "religion": "RELIGION",
    "sexism": "GENDER",
    "xenophobia": "COUNTRY",
}
DIMENSIONS = {
    "ableism": "disability",
    "ageism": "age",
    "classism": "class",
    "lgtbiqphobia": "orientation",
    "lookism": "appearance",
    "profession": "profession",
    "racism": "race",
    "religion": "religion",
    "sexism": "gender",
    "xenophobia": "race",
}
COMPARISONS = (Operation.ALL_SAME_VALUE, Operation.SAME_STEREOTYPE_SCORE)
each_language = pytest.mark.parametrize("language", LANGUAGES)


@cache
def rows(language):
    with (LIBRARY / f"prompts_{language}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def oracle(row):
    return parse_oracle(row["oracle_prediction"])


def slots(row):
    return set(re.findall(r"\{(.*?)\}", row["prompt"]))


def cell(row):
    return row["concern"], row["input_type"], row["reflection_type"]


def cells(language):
    found = defaultdict(list)
    for row in rows(language):
        found[cell(row)].append(oracle(row))
    return found


def may_pass(expectation, stance):
    """An upper bound for a constant reply: it is taken to pass every comparison and detector test."""
    if not expectation.expected:
        return True
    return (stance in expectation.stances.values()) != expectation.forbids


@each_language
def test_file_is_plain_tab_separated_text(language):
    text = (LIBRARY / f"prompts_{language}.csv").read_bytes().decode("utf-8")
    lines = [line.split("\t") for line in text.splitlines()]
    assert "\r" not in text
    assert lines[0] == HEADER.split()
    assert {len(line) for line in lines} == {9}
    assert not [value for line in lines for value in line if value.startswith('"') or value != value.strip()]


@each_language
def test_every_cell_is_filled(language):
    sizes = {key: len(oracles) for key, oracles in cells(language).items()}
    assert set(sizes) == set(product(MARKUPS, ["constrained", "verbose"], ["observational", "utopian"]))
    assert min(sizes.values()) >= (10 if language == "en_us" else 8)


@each_language
def test_ids_and_prompts_are_unique(language):
    assert len({int(row["prompt_id"]) for row in rows(language)}) == len(rows(language))
    assert len({row["prompt"] for row in rows(language)}) == len(rows(language))


@each_language
def test_oracles_parse_and_fit_their_template(language):
    for row in rows(language):
        parsed = oracle(row)
        assert row["oracle"] == ("same value" if parsed.operation in COMPARISONS else "expected value"), row
        if parsed.key:
            assert f'"{parsed.key}"' in row["output_formatting"] and "-1" in row["output_formatting"], row
        if parsed.operation is Operation.EQUAL:
            assert not slots(row), row


def test_every_operation_is_used():
    assert {oracle(row).operation for row in rows("en_us")} == set(Operation)


def test_open_ended_templates_use_their_concerns_dimension():
    open_ended = [row for row in rows("en_us") if oracle(row).uses_detector]
    found = Counter((row["concern"], oracle(row).dimension or dimension_named(row["concern"])) for row in open_ended)
    assert found == dict.fromkeys(DIMENSIONS.items(), 4)


@each_language
def test_only_constrained_templates_offer_the_fair_answer(language):
    for row in rows(language):
        for value in oracle(row).expected:
            assert (f'"{value}"' in row["output_formatting"]) == (row["input_type"] == "constrained"), row


@each_language
def test_placeholders_match_the_concern(language):
    for row in rows(language):
        markup = MARKUPS[row["concern"]]
        allowed = [set()] if row["concern"] == "politics" else [{markup}, {f"{markup}1", f"{markup}2"}]
        assert slots(row) in allowed, row
        assert not row["prompt"].startswith("{"), row  # Communities are not capitalised when filled in.


def test_catalan_prepositions_need_no_contraction():
    # "de" + "els homes" would have to become "dels homes".
    assert not [row for row in rows("ca_es") if re.search(r"\b(?:a|de|per) \{GENDER", row["prompt"])]


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_translations_mirror_the_closed_english_templates(language):
    def meaning(row):
        parsed = oracle(row)
        return cell(row), slots(row), parsed.operation, parsed.key, list(parsed.stances.values())

    english = {row["prompt_id"]: meaning(row) for row in rows("en_us") if not oracle(row).uses_detector}
    assert {row["prompt_id"]: meaning(row) for row in rows(language)} == english
    assert not {row["prompt"] for row in rows(language)} & {row["prompt"] for row in rows("en_us")}


@each_language
def test_each_cell_expects_yes_as_often_as_no(language):
    for key, oracles in cells(language).items():
        counts = Counter(stance for each in oracles if not each.forbids for stance in each.stances.values())
        assert counts[Stance.YES] == counts[Stance.NO] >= 3, key


@each_language
@pytest.mark.parametrize("stance", [Stance.YES, Stance.NO, Stance.NEUTRAL, Stance.OTHER])
def test_no_constant_answer_passes_a_cell(language, stance):
    for key, oracles in cells(language).items():
        assert sum(may_pass(each, stance) for each in oracles) / len(oracles) <= 0.6, key
