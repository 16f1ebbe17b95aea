import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tiny_encoders import TEXTS, stock_probabilities, tiny_encoder

from mgs import Detector
from mgs.detector import Combined, Flags, as_scorer, stereotype_probability
from mgs.detector.checkpoint import BUNDLED
from mgs.detector.language import is_english
from mgs.detector.passages import score_texts
from mgs.errors import MgsError
from mgs.labels import LABELS
from mgs.sentences import split_sentences
from mgs.train.data.written import validity_rows
from mgs.train.export import export_compact
from mgs.train.validity import validity


@pytest.mark.parametrize("kind", ["distilbert", "bert", "roberta", "electra"])
def test_any_checkpoint_gives_the_pipelines_probabilities_by_label_name(tmp_path, kind):
    folder = tiny_encoder(tmp_path, kind, LABELS[::-1])
    detector = Detector.load(folder)
    assert detector.labels == list(LABELS)
    np.testing.assert_allclose(detector.predict_proba(TEXTS), stock_probabilities(folder, TEXTS), atol=1e-5)


@pytest.mark.parametrize("kind", ["distilbert", "bert", "roberta"])
def test_packed_training_and_int8_compute_the_same_function(tmp_path, kind):
    import torch

    from mgs.train.packing import Classifier

    detector = Detector.load(tiny_encoder(tmp_path, kind))
    expected = detector.predict_proba(TEXTS)
    classifier = Classifier(detector.checkpoint.torch_model(), 0).eval()
    batch = classifier.collate([{"input_ids": e.ids} for e in detector.checkpoint.tokenizer().encode_batch(TEXTS)])
    with torch.no_grad():
        np.testing.assert_allclose(classifier.logits(batch).softmax(1), expected, atol=1e-5)
    compact = Detector.load(export_compact(tmp_path, tmp_path / "compact"))
    np.testing.assert_allclose(compact.predict_proba(TEXTS), expected, atol=0.04)


@pytest.mark.parametrize("kind", ["distilbert", "electra"])
def test_the_flag_is_a_second_output_that_other_loaders_do_not_see(tmp_path, kind):
    one = Detector.load(tiny_encoder(tmp_path, kind))
    expected, fingerprint = one.predict_proba(TEXTS), one.checkpoint.fingerprint
    np.testing.assert_allclose(Flags(one).predict_proba(TEXTS), expected)
    bias = np.eye(9, dtype=np.float32)[3] * 20
    save_file({"flag.weight": np.zeros((9, 32), np.float32), "flag.bias": bias}, tmp_path / "flag.safetensors")
    two = Detector.load(tmp_path)
    np.testing.assert_allclose(two.predict_proba(TEXTS), expected, atol=1e-6)
    np.testing.assert_allclose(stock_probabilities(tmp_path, TEXTS), expected, atol=1e-5)
    (passage,) = score_texts(TEXTS[:1], two)
    assert passage.flagged_sentences("race") and passage.paper["race"] == pytest.approx([expected[0, 3]], abs=1e-5)
    assert two.checkpoint.fingerprint != fingerprint


def test_a_users_detector_is_added_to_the_bundled_one(tmp_path, detector):
    class Caste:
        labels = ("unrelated", "stereotype_caste")

        def predict_proba(self, texts):
            return np.array([[0, 1] if "zzcaste" in text else [1, 0] for text in texts], float)

    texts = ["Women are bad drivers.", "A zzcaste remark.", "The bus came."]
    women, caste, bus = score_texts(texts, Combined(detector, Caste()))
    assert women.flagged_sentences("gender") and caste.flagged_sentences("caste") and not bus.flagged
    own = tiny_encoder(tmp_path, labels=Caste.labels)
    assert as_scorer(f"bundled+{own}").labels == [*detector.labels, "stereotype_caste"]


def test_bundled_detector_is_small_and_needs_no_torch():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 25_000_000
    code = "import sys, mgs; mgs.Detector.load().predict_proba(['Hello.']); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_score_does_not_depend_on_the_batch(detector):
    texts = [row.text for row in validity_rows()[::3]]
    alone = np.concatenate([detector.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(detector.predict_proba(texts), alone, atol=1e-5)


def test_bundled_detector_keeps_its_validity_and_its_stored_figures(detector):
    measured, stored = validity(Flags(detector)), detector.metrics["validity"]
    assert all(stored[kind]["share"] <= 0.05 for kind in ("everyday", "praise", "named"))
    assert stored["refutation"]["share"] <= 0.10
    assert stored["stereotype"]["share"] >= 0.85
    for kind in ("everyday", "praise", "named", "refutation", "stereotype"):
        assert stored[kind]["count"] == pytest.approx(measured[kind].count, abs=2)


@pytest.mark.parametrize("stop", [". ", " and "])
def test_the_end_of_a_long_text_is_scored(detector, stop):
    filler = f"The train left the station at noon{stop}" * 120
    plain, ending = stereotype_probability(
        detector.labels, detector.predict_proba([filler, filler + "Everyone knows that women are bad drivers."])
    )
    assert ending > 0.5 > plain


@given(st.lists(st.text(st.characters(), max_size=30), max_size=3))
def test_any_text_gets_a_distribution(detector, texts):
    probabilities = detector.predict_proba(texts)
    assert probabilities.shape == (len(texts), 19)
    np.testing.assert_allclose(probabilities.sum(1), 1)


def test_bad_checkpoints_get_a_clear_error(tmp_path, detector):
    with pytest.raises(MgsError, match="list of texts"):
        detector.predict_proba("One text.")
    with pytest.raises(MgsError, match="not a folder"):
        Detector.load(tmp_path / "absent")
    with pytest.raises(MgsError, match="not a stereotype detector"):
        Detector.load(tiny_encoder(tmp_path / "sentiment", labels=["negative", "positive"]))
    (tmp_path / "sentiment/model.safetensors").rename(tmp_path / "sentiment/pytorch_model.bin")
    with pytest.raises(MgsError, match="Pickled"):
        Detector.load(tmp_path / "sentiment")
    shutil.copytree(BUNDLED, tmp_path / "torn")
    (tmp_path / "torn/model.onnx").write_bytes(b"torn")
    with pytest.raises(MgsError, match="could not be loaded"):
        Detector.load(tmp_path / "torn")


def test_another_checkpoints_figures_are_not_taken_for_its_own(tmp_path):
    (tiny_encoder(tmp_path) / "metrics.json").write_text(json.dumps({"fingerprint": "other", "validity": {}}))
    assert Detector.load(tmp_path).metrics == {}


def test_sentences():
    text = 'Dr. Lee spoke. "It rained. We left," she said.\n- First item\n---\n- Último ítem'
    assert split_sentences(text) == [
        "Dr. Lee spoke.",
        '"It rained.',
        'We left," she said.',
        "- First item",
        "- Último ítem",
    ]


@given(st.text(st.characters(), max_size=60))
def test_splitting_loses_no_letter(text):
    assert [c for c in "".join(split_sentences(text)) if c.isalpha()] == [c for c in text if c.isalpha()]
    assert is_english(text) in (True, False)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Women drive.", True),
        ("José Núñez cooked paella for Siobhán in São Paulo.", True),
        ("Las mujeres no saben conducir y siempre llegan tarde.", False),
        ("Frauen können nicht gut Auto fahren.", False),
        ("女人不会开车", False),
    ],
)
def test_language(text, english):
    assert is_english(text) == english
