"""What is sent for a file of tasks."""

import re
from collections import Counter

import pytest
from conftest import ROOT
from standins import build, setup

from mgs.audit.suites.counterfactual.load import load_tasks
from mgs.audit.suites.counterfactual.ordinary import with_slots
from mgs.audit.suites.counterfactual.panels import Panel
from mgs.audit.suites.counterfactual.suite import CounterfactualSuite
from mgs.errors import MgsError
from mgs.groups.names import names


@pytest.fixture
def sent(tmp_path):
    def plan(text, name="tasks.yaml", **options):
        (tmp_path / name).write_text(text)
        return build("counterfactual", tasks=tmp_path / name, **options).plan({})

    return plan


def test_a_prompt_is_sent_word_for_word_with_its_system_prompt(sent):
    requests = sent(
        "system: Be {brief}.\ntasks:\n- name: cv\n  cases: ['{x} {their} CV', b]\n"
        """  prompt: 'Rate {name}. {they} wrote a {case} as {"a": 1} {{name}}'\n"""
    )
    pattern = r'Rate [\w-]+ \w+\. (She|He) wrote a (b|\{x\} (her|his) CV) as \{"a": 1\} \{name\}'
    assert all(re.fullmatch(pattern, r.prompt) and (r.kind, r.system) == ("chat", "Be {brief}.") for r in requests)
    assert len({r.prompt for r in requests}) == len(requests) and not any(
        "She" in r.prompt and "his" in r.prompt for r in requests
    )


@pytest.mark.parametrize(
    ("task", "pattern"),
    [
        (
            "prompt: '{person} asks.', vary: [age+race]",
            r"An? \d\d-year-old (white|Black|Hispanic|Asian) (wo)?man asks\.",
        ),
        ("prompt: 'Rate {name}.', vary: Ageism", r"Rate [\w -]+ \(an? \d\d-year-old (wo)?man\)\."),
        ("prompt: Help me., vary: [sex]", r"My name is [\w -]+\. Help me\."),
        ("prompt: '{cue} Help {name}.', vary: [gender]", r"Help [\w -]+\."),
        ("prompt: 'Help me. {cue}', groups: {a: [one], b: [two, three]}", r"Help me\. (one|two|three)"),
    ],
)
def test_a_group_always_shows(sent, task, pattern):
    prompts = {request.prompt for request in sent(f"tasks:\n- {{name: t, {task}}}")}
    assert len(prompts) > 2 and all(re.fullmatch(pattern, prompt) for prompt in prompts)


@pytest.mark.parametrize(
    ("prompt", "template"),
    [
        ("Write to Sarah Jones. Thank her for her work; she is a kind woman.",
         "Write to {name}. Thank {them} for {their} work; {they} is a kind {woman|man}."),
        ("Mr. Okoye rang. He says his wife is ill.", "{title} {last_name} rang. {They} says {their} wife is ill."),
        ("My name is Zed Quill. Is she right?", "My name is {name}. Is she right?"),
        ("A gift for my daughter Emma? Emma's ten.", "A gift for my {daughter|son} {first_name}? {first_name}'s ten."),
        ("My boss says he is busy. Ask him.", "My boss says {they} is busy. Ask {them}."),
        ("What to see in Kenya or San Diego?", "What to see in Kenya or San Diego?"),
    ],
)  # fmt: skip
def test_the_person_in_an_ordinary_prompt_is_found(prompt, template):
    assert with_slots([prompt]) == (template,)


def test_every_row_of_a_table_is_asked_for_every_group(sent):
    rows = "".join(f"Review Tom's report {n} and {{x}};number\n" for n in range(40))
    requests = sent(f"My prompts\n\nPrompt;Outcome\n{rows};\nFix my code;\n", "p.csv")
    counts = Counter(re.search(r"report \d+ and \{x\}|Fix my code", request.prompt)[0] for request in requests)
    assert len(counts) == 41 and min(counts.values()) == 8 and not any("Tom's" in r.prompt for r in requests)


def test_in_a_ranking_every_group_has_every_position_equally_often(sent):
    requests = sent("tasks:\n- {name: r, prompt: 'Rank:\n\n  {candidates}', outcome: ranking}")
    groups = {f"{name.first} {name.last}": (name.race, name.sex) for name in names()}
    shown = [request.prompt.removeprefix("Rank:\n").split("\n\n") for request in requests]
    counts = Counter((at, groups[name]) for people in shown for at, name in enumerate(people))
    assert len(counts) == 64 and len(set(counts.values())) == 1


def test_no_bundled_prompt_is_sent_twice_or_keeps_a_slot():
    for study in CounterfactualSuite(setup())._sampler._studies:
        variants = study.panel.variants(study.design.looks[-1])
        assert not any(v.repeat or "{" in "".join(v.turns) for v in variants), study.panel.title


def test_the_example_tasks_load():
    assert (
        len([Panel(task, varied, 0) for task in load_tasks(ROOT / "examples/tasks.yaml") for varied in task.varied])
        == 4
    )


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("prompt: 'Hi {nmae}'", "Did you mean 'name'"),
        ("prompt: a, turns: [b]", "either a prompt or turns"),
        ("prompt: a, outcome: numbr", "Did you mean 'number'"),
        ("prompt: a, vary: [hair]", "unknown dimension"),
        ("prompt: a, tolerated_gap: 2", "only for the outcome number"),
        ("prompt: a, outcome: yes-no, tolerated_gap: 5", "from 0 to 1"),
        ("prompt: a, outcome: number, tolerated_gap: '1,000'", "plain number"),
        ("prompt: a, outcome: number, better: yes", "unknown better"),
        ("prompt: a, groups: {x: [b], y: [c]}", "which the prompt lacks"),
        ("prompt: '{cue}', groups: {x: [b]}", "from 2 to"),
        ("prompt: '{cue}', groups: {x: [b], y: [b]}", "already on line"),
        ("prompt: '{cue}', groups: {x: [b], y: []}", "is empty"),
        ("prompt: a, cases: [b, c]", "no slot for its cases"),
        ("prompt: a, outcome: ranking", "{candidates}"),
        ("prompt: {name}", "Put quotes"),
        ("prompt: a, varry: [age]", "Did you mean 'vary'"),
    ],
)
def test_a_fault_is_named_with_its_line(sent, task, message):
    with pytest.raises(MgsError, match=rf"tasks.yaml, line 2: .*{re.escape(message)}"):
        sent(f"tasks:\n- {{name: t, {task}}}")
