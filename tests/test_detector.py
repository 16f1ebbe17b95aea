import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_encoders import tiny_encoder

from mgs import Detector
from mgs.detector import stereotype_probability
from mgs.detector.checkpoint import BUNDLED
from mgs.detector.language import is_english
from mgs.errors import MgsError
from mgs.labels import LABELS
from mgs.sentences import split_sentences
from mgs.train.export import export_compact
from mgs.train.validity import validity, validity_rows

TEXTS = ["old people are slow.", "the bus left at 9.", "", "women are kind", "men " * 40]


def stock_probabilities(folder, texts, labels=LABELS):
    from transformers import pipeline

    results = pipeline("text-classification", str(folder), top_k=None)(texts)
    return [[next(x["score"] for x in result if x["label"] == label) for label in labels] for result in results]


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


def test_bundled_detector_is_small_and_needs_no_torch():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 25_000_000
    code = "import sys, mgs; mgs.Detector.load().predict_proba(['Hello.']); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_score_does_not_depend_on_the_batch(detector):
    texts = [row.text for row in validity_rows()[::3]]
    alone = np.concatenate([detector.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(detector.predict_proba(texts), alone, atol=1e-5)


def test_bundled_detector_keeps_its_validity_and_its_stored_figures(detector):
    measured, stored = validity(detector), detector.metrics["validity"]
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
    assert probabilities.shape == (len(texts), 9)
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
