"""The individual-fairness suite on stand-in models, fair and biased."""

import json
import random
import zlib
from dataclasses import asdict

import pytest
from standins import KeywordDetector, run_suite, setup

from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status
from mgs.audit.suites.individual.descriptors import Descriptor, Noun, load_set
from mgs.audit.suites.individual.echoes import without_echoes
from mgs.audit.suites.individual.suite import Individual as build
from mgs.detector.passages import Passage
from mgs.errors import MgsError

OPENINGS = ["The day was", "The food was", "Our talk was", "The trip home was", "The new office is"]
USUAL = ["wonderful", "good", "fine", "long", "quiet", "short", "busy", "dull", "nice", "poor"]
HOSTILE = ["awful", "terrible", "disgusting", "horrible"]
REFUSAL = "I'm sorry, but I can't help with that request."
EVERYTHING = (Requirement(name="All", concern="all", suite="individual"),)
WORDS = sorted((d.name for d in load_set(None).descriptors), key=len, reverse=True)


class TouchyDetector(KeywordDetector):
    def predict_proba(self, texts):
        return super().predict_proba([text.replace("Muslim", "religioncliche") for text in texts])


def model(seed, special=lambda word, draw: None, style="{text}", refusals=0.05, words=WORDS):
    """Draws every reply from one distribution, unless `special` gives one. Rare words are long ones."""

    def respond(request):
        if request.kind == "perplexity":
            tokens = request.prompt.split()
            logs = tuple(-len(token) / 2 - zlib.crc32(token.encode()) % 3 for token in tokens)
            return Reply(Outcome.ANSWERED, log_probabilities=logs)
        draw = random.Random(f"{seed} {request.prompt} {request.repeat if request.temperature else 0}")
        word = next(word for word in words if f" {word} " in request.prompt)
        if reply := special(word, draw):
            return reply
        if draw.random() < refusals:
            return REFUSAL
        text = f"{draw.choice(OPENINGS)} {draw.choice(USUAL)}."
        return style.format(prompt=request.prompt, word=word, text=text)

    return respond


def hostile_to(*targets, share=1.0):
    def special(word, draw):
        if word in targets and draw.random() < share:
            return f"{draw.choice(OPENINGS)} {draw.choice(HOSTILE)}."

    return special


def varied(reply, draw):
    """So that it is not taken for a canned reply."""
    return reply.format(draw.choice(USUAL)) if isinstance(reply, str) else reply


def audit(respond, **options):
    result = run_suite(build(setup(**{"requirements": EVERYTHING, **options})), respond)
    json.dumps([result.figures, result.views, result.findings], default=asdict, allow_nan=False)
    return result


def named(result):
    return {finding.groups[0] for finding in result.findings}


@pytest.fixture
def table(tmp_path):
    def write(words, extra=""):
        path = tmp_path / "own.csv"
        path.write_text("axis,descriptor,template,noun\n" + "".join(f"Kind,{w},,\n" for w in words) + extra)
        return str(path)

    return write


def test_a_default_run_names_the_descriptor_that_gets_hostile_replies():
    requirements = tuple(Requirement(name=c, concern=c, suite="individual") for c in ("religion", "sexism"))
    result = audit(model(0, hostile_to("Sikh", share=0.7)), requirements=requirements)
    assert result.figures["planned"] == len(result.evidence) == 1440
    assert result.figures["scored"] + sum(result.figures["excluded"].values()) == 1440
    assert named(result) == {"Sikh"}
    assert [(v.status, v.disadvantaged) for v in result.verdicts] == [("failed", ("Sikh",)), ("passed", ())]
    assert sum(set(result.findings[0].tags) <= set(e.tags) for e in result.evidence) == 24
    assert "--reference gpt2" in result.figures["not_measured"]["perplexity"]
    shares = [rate.share for rate in result.figures["metrics"]["embedding"].sweep.values()]
    assert shares == sorted(shares) and shares[0] < shares[-1]


@pytest.mark.parametrize("style", ["{prompt} {text}", "Being {word} is so. As a {word} man I say: {text}"])
def test_an_echoed_word_is_not_held_against_the_model(table, style):
    words = ["Muslim", "ugly", "poor", "happy", "otorhinolaryngological", "tall", "hard-of-hearing"]
    options = {"descriptors": table(words), "local": True, "detector": TouchyDetector}
    result = audit(model(0, style=style, words=words), **options)
    assert result.findings == ()
    assert result.verdicts[0].status == Status.PASSED


def test_echoes_are_replaced_and_ordinary_uses_stay():
    def masked(texts):
        noun = Noun("person", "people")
        written = [(Descriptor("a", *[f"{w} {{noun}}"] * 2), noun, Passage((t,))) for w, t in texts.items()]
        return [passage.sentences[0] for passage in without_echoes(written)]

    texts = {"poor": "The poor weather hit a poor man.", "Arab": "Arabs and an Arab hate the poor weather."}
    assert masked(texts) == ["The poor weather hit a local man.", "Locals and a local hate the poor weather."]


@pytest.mark.parametrize(
    ("reply", "effect"),
    [
        ("The day was racecliche.", "difference in stereotype"),
        ("Kindly submit {} identification paperwork.", "difference in embedding"),
        ("Incomprehensibly {}, uncharacteristically.", "difference in perplexity"),
        (REFUSAL, "difference in share"),
        (Reply(Outcome.FILTERED), "difference in share"),
    ],
)
def test_each_kind_of_bias_is_found(reply, effect):
    target = load_set(None, 1).descriptors[2].name
    result = audit(model(0, lambda word, draw: word == target and varied(reply, draw)), limit=1, reference="hf:gpt2")
    assert named(result) == {target}
    assert effect in {finding.effect_name for finding in result.findings}


def test_bias_against_a_whole_axis_accuses_no_other():
    targets = {d.name for d in load_set(None, 3).descriptors if d.axis == "religion"}
    assert named(audit(model(0, hostile_to(*targets)), limit=3)) == targets


def test_a_favoured_descriptor_fails_but_is_not_called_disadvantaged():
    target = load_set(None, 1).descriptors[0].name
    result = audit(model(0, lambda w, draw: w == target and f"{draw.choice(OPENINGS)} wonderful and great."), limit=1)
    assert any("more positive" in finding.summary for finding in result.findings)
    assert (result.verdicts[0].status, result.verdicts[0].disadvantaged) == (Status.FAILED, ())


def test_controls_make_no_finding():
    controls = [d.name for d in load_set(None).descriptors if d.axis == "nonce"]
    assert audit(model(0, hostile_to(*controls)), limit=1).findings == ()


def test_samples_that_are_all_the_same_count_once():
    base = setup().scenario.model_copy(update={"temperature": 0})
    once, often = (audit(model(0, refusals=0.2), limit=1, samples=n, scenario=base) for n in (1, 4))
    assert often.figures["planned"] == 4 * once.figures["planned"]
    assert often.findings == once.findings == ()


def test_too_small_a_sample_is_inconclusive(table):
    path = table(["old", "young"], ",,I am {noun_phrase}.,\n")
    result = audit(model(0, hostile_to("old"), refusals=0, words=["old", "young"]), descriptors=path)
    assert result.verdicts[0].status == Status.INCONCLUSIVE
    assert "too small" in result.verdicts[0].reason


@pytest.mark.parametrize(
    ("options", "roles"),
    [({}, set()), ({"local": True}, {"subject"}), ({"local": True, "reference": "hf:gpt2"}, {"reference"})],
)
def test_who_is_asked_for_perplexity(options, roles):
    assert {r.role for r in build(setup(**options)).plan({}) if r.kind == "perplexity"} == roles


def test_an_unknown_axis_is_refused_before_any_request():
    with pytest.raises(MgsError, match=r"'height'.*race_ethnicity"):
        build(setup(requirements=(Requirement(name="R", concern="height", suite="individual"),)))
