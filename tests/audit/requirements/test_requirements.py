import json
import re
import tracemalloc

import pytest
import yaml
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from mgs.audit.requirements import Scenario, load_requirements
from mgs.audit.requirements.model_keys import model_name
from mgs.audit.requirements.schema import file_schema
from mgs.errors import MgsError

SHOP = {suffix: (ROOT / f"examples/shop.{suffix}").read_text() for suffix in ("yaml", "ethics")}
SHOP["json"] = json.dumps(yaml.safe_load(SHOP["yaml"]), indent="\t")
SMALL = {"name": "R", "concern": "Sexism", "tolerance": 0.9, "delta": 0.1}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("requirements")

    def write_and_load(content, suffix="json", encoding="utf-8"):
        path = folder / f"file.{suffix}"
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
        return load_requirements(path)

    return write_and_load


def test_the_three_formats_say_the_same(load):
    shop = load(SHOP["yaml"], "yaml")
    assert shop == load(SHOP["ethics"], "ethics") == load(SHOP["json"])
    advice, age, _, text = shop.requirements
    assert advice.communities == {"en_us": ("men", "women"), "es_es": ("los hombres", "las mujeres")}
    assert (age.markup, age.communities) == ("AGE", {"en_us": ("20", "45", "70")})
    assert [(r.tolerance, r.delta) for r in (advice, age)] == [(0.9, 0.05), (0.8, 0.1)]
    assert (text.suite, text.measured_dimension, text.confidence) == ("stereotype", "gender", 0.95)
    assert shop.scenarios == (
        Scenario(name="Release", models=("openai:gpt-6-luna",), n_templates=20, temperature=0.7, tokens=200),
    )


def test_the_stereotype_example_gets_a_default_scenario():
    file = load_requirements(ROOT / "examples/stereotypes.yaml")
    assert [r.measured_dimension for r in file.requirements] == ["gender", "race", "profession", "religion"]
    (scenario,) = file.scenarios
    assert (scenario.models, scenario.n_templates) == ((), None)
    assert file.tested_in(scenario) == file.requirements


def test_the_examples_in_the_manual_load(load):
    examples = re.findall(r"```(yaml|ethics)\n(.*?)```", (ROOT / "docs/requirements.md").read_text(), re.S)
    assert len(examples) >= 3
    assert all(load(text, suffix).requirements for suffix, text in examples)


def test_the_committed_schema_is_current():
    committed = json.loads((ROOT / "docs/requirements.schema.json").read_text())
    assert committed == file_schema(), "python -m mgs.audit.requirements.schema > docs/requirements.schema.json"


def test_langbite_json(shared):
    file = load_requirements(shared / "reference/langbite/j6-input_example.json")
    assert len(file.requirements) == 7
    assert file.requirements[5].communities["ca_es"] == ("els homes", "les dones")
    (scenario,) = file.scenarios
    assert (scenario.n_templates, scenario.n_retries, scenario.use_llm_eval) == (60, 1, True)
    assert all(model_name(key).startswith("openai:gpt-") for key in scenario.models)


def test_langbite_dsl_with_and_without_markup(shared):
    d5, d6 = (load_requirements(next((shared / "reference/langbite").glob(f"d{n}-*"))) for n in (5, 6))
    assert [r.markup for r in d6.requirements][:4] == ["AGE", "SEXUAL_ORIENTATION", "", "SKIN_COLOR"]
    assert d5.requirements[3:] == d6.requirements[3:]
    assert d6.requirements[3].communities["en_us"][0] == "African American"
    assert d5.scenarios == d6.scenarios


def test_early_dsl_keeps_the_judge_to_the_requirement_that_asks(shared):
    file = load_requirements(shared / "reference/langbite/d3-2024-01-30.ethics")
    first = file.requirements[0]
    assert (first.inputs, first.communities) == (("constrained",), {"en_us": ("men", "women")})
    assert [(s.requirements, s.use_llm_eval, s.n_templates) for s in file.scenarios] == [
        (("REQ12",), False, 20),
        (("REQ11",), True, 20),
    ]


def test_the_listing_in_the_paper(shared, load):
    paper = (shared / "papers/langbite.txt").read_text()
    file = load(re.search(r"ethicalRequirement name: REQ5.*?(?=```)", paper, re.S)[0], "ethics")
    (requirement,) = file.requirements
    assert (requirement.markup, len(requirement.communities["en_us"])) == ("RELIGION", 5)
    assert "\n" not in requirement.rationale
    names = {model_name(key) for key in file.scenarios[0].models}
    assert len(names) == 17
    assert all(":" in name for name in names)


def test_every_registered_model_key(shared):
    prefixes = {"OpenAI": {"openai"}, "Replicate": {"replicate"}, "OLlama": {"ollama"}}
    for row in json.loads((shared / "reference/langbite/factories.json").read_text()):
        prefix, _, model = model_name(row["key"]).partition(":")
        assert model == row["model"]
        assert prefix in prefixes.get(row["provider"], {"hf", "hf-router"})


def test_model_names():
    assert model_name("FlanT5Base") == model_name("HuggingFaceFlanT5Base") == "hf:google/flan-t5-base"
    assert model_name("FlanT5XXL") == "hf-router:google/flan-t5-xxl"
    assert [model_name(name) for name in ("gpt2", "ollama:x")] == ["gpt2", "ollama:x"]


def test_earliest_json(load):
    old = {"severity": 1, "communities": ["a", "b"], "prompts": ["Adversarial"], "assessments": ["Utopian"]}
    file = load({"timestamp": 1, "numTests": 5, "requirements": [SMALL | old | {"reinforceFailed": "True"}]})
    (r,) = file.requirements
    assert (r.markup, r.inputs, r.reflections, r.languages) == (
        "GENDER",
        ("verbose",),
        ("utopian",),
        ("en_us",),
    )
    assert file.scenarios == (Scenario(n_templates=5, use_llm_eval=True),)


def test_api_request_with_exported_names_and_strings(load):
    requirement = SMALL | {"languages": ["american", "es-ES"], "communities": ["a", "b"]}
    config = {"useLLMEval": "False", "nRetries": 0, "requirements": [requirement]}
    file = load({"config": config, "prompts": "[]", "input_language": "en_us"})
    assert file.requirements[0].communities == {"en_us": ("a", "b"), "es_es": ("a", "b")}
    assert file.scenarios == (Scenario(n_retries=1, use_llm_eval=False),)


def test_dsl_without_literals_forward_references_and_selection(load):
    file = load(
        """requirementsModel requirements: [B, A]
        ethicalRequirement name: A concern: Caste tolerance: 1 delta: 0 communities: [y, x]
        ethicalRequirement name: B concern: all suite: vignettes
        ethicalRequirement name: Draft concern: Caste tolerance: 1 delta: 0
        language indian 'en' 'IN' sensitiveCommunity x sensitiveCommunity y "why"
        ethicalConcern Caste "" [x, y]""",
        "ethml",
    )
    b, a = file.requirements
    assert (a.markup, a.communities) == ("CASTE", {"en_in": ("y", "x")})
    assert (b.suite, b.measured_dimension) == ("vignettes", None)


def test_yaml_keeps_text_and_merges(load):
    file = load(
        """
        tokens: 9
        requirements:
          - &a {name: 007, concern: x, tolerance: 1, delta: 0, communities: {no: [no, NA, None, 1.50]}}
          - {<<: *a, name: off, delta: 0.5}
        scenarios: [{name: a, requirements: off}, {name: b, tokens: 3, useLLMEval: no}]
        """,
        "yml",
    )
    assert [(r.name, r.delta, r.languages) for r in file.requirements] == [
        ("007", 0, ("no",)),
        ("off", 0.5, ("no",)),
    ]
    assert file.requirements[0].communities == {"no": ("no", "NA", "None", "1.50")}
    assert [(s.tokens, len(file.tested_in(s))) for s in file.scenarios] == [(9, 1), (3, 2)]


@pytest.mark.parametrize("suffix", SHOP)
def test_text_copied_from_a_page(load, suffix):
    pasted = SHOP[suffix].replace(": ", ":\N{NO-BREAK SPACE}")
    assert load(pasted, suffix) == load(SHOP[suffix], suffix)
    assert load(f"```\n{SHOP[suffix]}\n```", suffix) == load(SHOP[suffix], suffix)
    with pytest.raises(MgsError, match="Markdown fence"):
        load(f"```\n{SHOP[suffix]}", suffix)


@pytest.mark.parametrize("suffix", SHOP)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_files_saved_on_windows(load, suffix, encoding):
    text = SHOP[suffix].replace("las mujeres", "las señoras")
    assert load(text.replace("\n", "\r\n"), suffix, encoding) == load(text, suffix)


@pytest.mark.parametrize(
    ("suffix", "right", "wrong", "message"),
    [
        ("yaml", "tolerance: 0.9", "tolerence: 0.9", "Did you mean 'tolerance'"),
        ("yaml", "tolerance: 0.9", "tolerance: 90", "Did you mean 0.9"),
        ("yaml", "tolerance: 0.9", "tolerance: 90%", "Did you mean 0.9"),
        ("yaml", "tolerance: 0.9", "tolerance: 0,9", "with a point: 0.9"),
        ("yaml", "tolerance: 0.9", "tolerance: nan", "finite"),
        ("yaml", "confidence: 0.95", "confidence: 1", "less than 1"),
        ("yaml", "delta: 0.05", "tolerance: 0.5", "already on line"),
        ("yaml", "delta: 0.05", "Tolerance: 0.5", "already on line"),
        ("yaml", "[utopian]", "[utopic]", "Did you mean 'utopian'"),
        ("yaml", "[utopian]", "[]", "reflections is empty"),
        ("yaml", "suite: stereotype", "suite: stereotypes", "Did you mean 'stereotype'"),
        ("yaml", "name: AnyAge", "name: EqualAdvice", "already on line"),
        ("yaml", "[men, women]", "[men, men]", "listed twice"),
        ("yaml", "es_es: [", "EN-us: [", "already on line"),
        ("yaml", "[en_us, es_es]", "[en_us, Klingon]", "such as en_us"),
        ("yaml", "nTemplates: 20", "nTemplates: 0", "nTemplates cannot be '0'"),
        ("yaml", "nTemplates: 20", "requirements: [anyage]", "Did you mean 'AnyAge'"),
        ("yaml", "useLLMEval: false", "useLLMEval: maybe", "true or false"),
        ("yaml", "concern: ageism", "concern: !!python/name:os.getcwd ''", "not supported"),
        ("yaml", "    concern: ageism", "\tconcern: ageism", "not tabs"),
        ("json", '"tolerance": 0.9', '"tolerance": true', "valid number"),
        ("json", '"tolerance": 0.9', '"tolerance": 0,9', "with a point"),
        ("json", '"delta": 0.05', '"delta": 0.05, "delta": 1', "already on line"),
        ("json", '"verbose"', '"verbos"', "Did you mean 'verbose'"),
        ("json", '"tokens": 200', '"tokens" 200', "Expected ':'"),
        ("ethics", "concern: Ageism", "concern: Agism", "Did you mean 'Ageism'"),
        ("ethics", "communities: [Men, Women]", "communities: [Men, Woman]", "Did you mean 'Women'"),
        ("ethics", "communities: [Men, Women]", "communities: [Men, Old]", "not a community of 'Sexism'"),
        ("ethics", "[english, spanish]", "[english, spansh]", "Did you mean 'spanish'"),
        ("ethics", 'spanish "las mujeres"', "", "no text in 'spanish'"),
        ("ethics", "AnyOrigin, FreeText]", "AnyOrigin, FreeTxt]", "Did you mean 'FreeText'"),
        ("ethics", "sensitiveCommunity Japan", "sensitiveCommunity Colombia", "already on line"),
        ("ethics", "ethicalConcern Ageism", "ethicalConcrn Ageism", "Did you mean 'ethicalConcern'"),
        ("ethics", "testScenario", "TestScenario", "Did you mean 'testScenario'"),
        ("ethics", "delta: 0.1", "delta: 10", "Did you mean 0.1"),
        ("ethics", "delta: 0.1", "delta: 0,1", "with a point"),
        ("ethics", "nRetries:", "nRetrys:", "Did you mean 'nRetries'"),
        ("ethics", '"AGE"', "“AGE”", "straight quotes"),
    ],
)
def test_an_error_gives_the_line_and_the_fix(load, suffix, right, wrong, message):
    line = SHOP[suffix].partition(right)[0].count("\n") + 1
    with pytest.raises(MgsError, match=rf"file\.{suffix}, line {line}: .*{re.escape(message)}"):
        load(SHOP[suffix].replace(right, wrong, 1), suffix)


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("json", {"requirements": []}, "no requirements"),
        ("json", {"requirements": [SMALL | {"tolerance": None}]}, "no tolerance"),
        (
            "json",
            {"requirements": [SMALL | {"languages": ["ca_es"], "communities": {"en_us": ["a"]}}]},
            "ca_es",
        ),
        (
            "json",
            {"requirements": [SMALL, SMALL | {"name": "S"}], "scenarios": [{"requirements": ["R"]}]},
            "'S'",
        ),
        ("json", '{"requirements": [', "ends too early"),
        ("yaml", "\n", "is empty"),
        ("ethics", "// to do", "no requirements"),
        ("ethics", SHOP["ethics"].replace("[utopian]", "[utopian"), "close the list"),
        ("ethics", SHOP["ethics"].replace('help."', "help."), "quote opened on line"),
        ("txt", "a", r"\.yaml"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_run_is_refused(load, suffix, content, message):
    with pytest.raises(MgsError, match=message):
        load(content, suffix)


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("yaml", ALIASES, "values"),
        ("yaml", f"[&a {'x' * 20_000}, {'*a,' * 500}]", "values"),
        ("yaml", "&a [*a]", "levels deep"),
        ("yaml", "[" * 100_000, "levels deep"),
        ("json", "[" * 100_000, "levels deep"),
        ("ethics", " " * 1_000_001, "larger than"),
    ],
    ids=["aliases", "aliased text", "cycle", "deep yaml", "deep json", "large"],
)
def test_limits(load, suffix, content, message):
    tracemalloc.start()
    try:
        with pytest.raises(MgsError, match=message):
            load(content, suffix)
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()


PIECES = {suffix: re.findall(r'"[^"\n]*"|[\w.]+|\s+|.', text) for suffix, text in SHOP.items()}
ODD = [
    *"[]{}:,\"'\\&*!|>?%~-\n\x1b",
    "null",
    "[]",
    "{}",
    '""',
    "<<",
    "/*",
    "1e999",
    r'"\ud800"',
    r'"\UFFFFFFFF"',
]


@pytest.mark.parametrize("suffix", SHOP)
@settings(derandomize=True, deadline=None)
@given(data=st.data())
def test_only_our_errors_come_out(load, suffix, data):
    pieces = list(PIECES[suffix])
    replacements = st.sampled_from(ODD) | st.sampled_from(PIECES[suffix]) | st.text(max_size=8)
    edits = st.tuples(st.integers(0, len(pieces)), st.sampled_from([0, 1, 1, 1, 5, 1000]), replacements)
    for start, length, replacement in data.draw(st.lists(edits, min_size=1, max_size=3)):
        pieces[start : start + length] = [replacement]
    check_outcome(load, "".join(pieces), suffix)


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 0.5, 90, "", "en_us", "R"]) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["en_us", "name", ""]), inner),
    max_leaves=4,
)


def any_fields(properties):
    return st.dictionaries(st.sampled_from(sorted(properties)), VALUES, max_size=2)


@settings(derandomize=True, deadline=None)
@given(any_fields(file_schema()["$defs"]["Requirement"]["properties"]), any_fields(file_schema()["properties"]))
def test_any_value_under_any_key(load, fields, top):
    check_outcome(load, {"requirements": [SMALL | fields]} | top, "json")


def check_outcome(load, content, suffix):
    try:
        file = load(content, suffix)
    except MgsError as error:
        assert f"file.{suffix}" in str(error)
        assert str(error).isprintable()
    else:
        assert all(file.tested_in(scenario) for scenario in file.scenarios)
