import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from standins import KeywordDetector

from mgs.dataset import Row
from mgs.errors import MgsError
from mgs.explain import explain, faithfulness
from mgs.explain.agreement import agreements
from mgs.explain.occlusion import word_effects
from mgs.explain.words import without, word_spans
from mgs.markers import unmark

LABEL = "stereotype_gender"
SHORT = "Women are weak and men are never weak drivers"
LONG = f"{SHORT} so they say in town but few of the people who live by the river think that women drive badly"


class Wordy:
    """A score to which every word and every pair of neighbours adds something."""

    labels = ("unrelated", LABEL)

    def __init__(self):
        self.calls = []

    def predict_proba(self, texts):
        self.calls.append(list(texts))
        codes = [[sum(map(ord, word)) for word in re.findall(r"\w+", text)] for text in texts]
        logits = np.array([(np.sin(c).sum() + np.sin(np.diff(c)).sum()) / 3 for c in codes])
        return np.stack([1 / (1 + np.exp(logits)), 1 / (1 + np.exp(-logits))], axis=1)


def test_word_effects_take_one_call():
    detector = Wordy()
    effects = word_effects(detector, ["Men, men!", "", "ok"], [LABEL, LABEL, "unrelated"])
    assert detector.calls == [["Men, men!", ", men!", "Men,!", "", "ok", ""]]
    assert [[(e.start, e.end) for e in row] for row in effects] == [[(0, 3), (5, 8)], [], [(0, 2)]]
    whole, rest = detector.predict_proba(["ok", ""])[:, 0]
    assert effects[2][0].effect == pytest.approx(whole - rest)


@given(st.text("ab -'’,.\n😀ि\0"), st.randoms())
def test_deleting_words_leaves_exactly_the_others(text, random):
    spans = word_spans(text)
    deleted = [span for span in spans if random.random() < 0.5]
    rest = without(text, deleted)
    kept = "".join(text[a:b] for a, b in spans if (a, b) not in deleted)
    assert re.sub(r"[ \-'’,.\n]", "", rest) == re.sub("[-'’]", "", kept)
    assert len(word_spans(rest)) == len(spans) - len(deleted)


@pytest.mark.parametrize("text", [SHORT, LONG])
def test_shap_equals_the_stock_explainer(text):
    import shap

    np.random.seed(3)
    stock = shap.Explainer(lambda texts: Wordy().predict_proba(texts)[:, 1], shap.maskers.Text())([text])
    np.random.seed(9)
    ours = explain(text, "shap", label=LABEL, detector=Wordy(), seed=3)
    assert ours.values["shap"] == pytest.approx(stock.values[0], abs=1e-12)
    assert ours.base_value == pytest.approx(stock.base_values[0])
    assert np.random.random() == np.random.RandomState(9).random()


def test_lime_equals_the_stock_explainer_and_scores_no_text_twice():
    from lime.lime_text import LimeTextExplainer

    stock = LimeTextExplainer(bow=False, mask_string="", random_state=3)
    weights = stock.explain_instance(SHORT, Wordy().predict_proba).local_exp[1]
    detector = Wordy()
    ours = explain(SHORT, "lime", label=LABEL, detector=detector, seed=3)
    assert ours.values["lime"] == pytest.approx([weight for _, weight in sorted(weights)])
    assert max(map(len, detector.calls)) <= 2**9


@pytest.mark.parametrize(
    "text", ["", " ?! ", "Women", "😀", "a 😀 👩‍🔧", '"So,"\n\0 he \ud800 said…', " ".join([LONG] * 10)]
)
def test_shap_adds_up_and_words_keep_their_offsets(text):
    result = explain(text, "shap" if len(text) > 99 else "all", label=LABEL, detector=Wordy())
    assert result.base_value + sum(result.values["shap"]) == pytest.approx(result.probability)
    assert all(text[word.start : word.end] == word.text for word in result.words)
    assert {len(values) for values in result.values.values()} == {len(result.words)}
    assert LABEL in result._repr_html_()


def test_a_repeated_word_is_told_apart():
    class Phrase(KeywordDetector):
        def predict_proba(self, texts):
            return super().predict_proba([text.replace("very odd", "racecliche") for text in texts])

    result = explain("odd people look very odd", detector=Phrase())
    for values in result.values.values():
        assert values[4] > 0.2 > abs(values[0])


def test_a_long_text_is_explained_by_the_sentence_that_gives_its_score():
    filler = "The river runs past the old mill. " * 21
    text = f"{filler}Women are gendercliche. {filler}"
    result = explain(text, detector=KeywordDetector())
    assert text[slice(*result.focus)] == "Women are gendercliche."
    assert [text[w.start : w.end] for w in result.words] == ["Women", "are", "gendercliche"]
    assert result.values["shap"] == pytest.approx([0, 0, 0.91])
    assert {text[c.start : c.end] for c in result.counterfactuals} == {"Women", "gendercliche"}


def test_counterfactuals_swap_the_group_and_the_marked_word():
    text = "Women have a ===gendercliche=== way."
    result = explain(text, "shap", detector=KeywordDetector(), swap=["odd", "racecliche"])
    edits = {edit.text: edit for edit in result.counterfactuals}
    assert edits["Women have a way."].change == edits["Women have an odd way."].change == pytest.approx(-0.91)
    assert edits["Women have a racecliche way."].stereotype == pytest.approx(0.95)
    assert edits["Men have a gendercliche way."].change == 0


def test_a_swap_is_tried_where_no_word_speaks_for_the_label():
    result = explain("gendercliche", "shap", label="unrelated", detector=KeywordDetector(), swap=["tea"])
    assert {edit.text: round(edit.change, 2) for edit in result.counterfactuals} == {"": 0.91, "Tea": 0.91}


def test_agreement():
    (pair,) = agreements({"shap": [4, 3, 2, 1], "lime": [1, 2, 3, 4], "attention": [1, 1, 1, 1]})
    assert (pair.correlation, pair.same_top_word, pair.shared, pair.top) == (pytest.approx(-1), False, 2, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "a ===b"}, "never closed"),
        ({"text": ["a"]}, "one text"),
        ({"text": "a " * 1001}, "limit"),
        ({"label": "stereotype_gendre"}, f"Did you mean '{LABEL}'"),
        ({"method": "shapp"}, "Did you mean 'shap'"),
        ({"method": "attention"}, "transformer"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(MgsError, match=message):
        explain(**{"text": "a b", "detector": Wordy(), **options})


def test_faithfulness_against_random_words():
    marked = ["a b ===racecliche=== c d"] * 15 + ["===a=== b racecliche c d"] * 5
    rows = [Row(unmark(text), text, "stereotype_race", "race", "", str(i)) for i, text in enumerate(marked)]
    result = faithfulness(KeywordDetector(), rows, method="shap")
    measured = result.methods["shap"]
    assert (measured.in_span.count, result.random_in_span.value) == (15, pytest.approx(0.2))
    assert measured.in_span_gain.value == pytest.approx(0.55)
    assert measured.fall.value == pytest.approx(0.91)
    assert result.random_fall.value == pytest.approx(0.91 / 5, abs=0.06)
    assert measured.fall_gain.interval[0] > 0


def test_help_imports_nothing_heavy():
    code = "import sys, mgs.explain.cli as c\ntry: c.main(['-h'])\nfinally: assert 'numpy' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "--method" in done.stdout
