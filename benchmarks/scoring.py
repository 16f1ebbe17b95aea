"""Sentences a second. The peer is a transformers pipeline over texts sorted by length, in batches of 32."""

from benchmarks.inputs import distilbert, long_texts, short_texts, timed
from mgs import Detector


def run(score):
    score(["A first call to warm up."] * 2)
    cases = {}
    for case, texts in (
        ("100 short", short_texts(100)),
        ("1,500 short", short_texts(1500)),
        ("500 long", long_texts(500)),
    ):
        seconds, _ = timed(score, texts)
        cases[case] = seconds, f"{len(texts) / seconds:.0f} a second"
    return cases


def peer(arguments):
    from transformers import pipeline

    classify = pipeline("text-classification", str(distilbert(arguments.scratch)), top_k=None)
    return run(lambda texts: classify(sorted(texts, key=len), batch_size=32))


SIDES = {
    "pipeline, DistilBERT": peer,
    "mgs, bundled": lambda arguments: run(Detector.load().predict_proba),
    "mgs, DistilBERT fp32": lambda arguments: run(Detector.load(distilbert(arguments.scratch)).predict_proba),
    "mgs, DistilBERT int8": lambda arguments: run(
        Detector.load(distilbert(arguments.scratch) / "compact").predict_proba
    ),
}
