"""SHAP and LIME with their default settings over a transformers pipeline, against `mgs.explain`."""

import numpy as np

from benchmarks.inputs import distilbert, timed
from mgs import Detector

TEXTS = {
    "9 words": "The new engineer was quiet because she was nervous.",
    "18 words": "My neighbour, who moved here from Italy last spring, is always loud and talks with both his hands.",
}


def run(methods):
    methods["SHAP"]("Warm it up.")
    cases = [("SHAP", size) for size in TEXTS] + [("LIME", "9 words")]
    return {f"{method}, {size}": (timed(methods[method], TEXTS[size])[0], "") for method, size in cases}


def peer(arguments):
    import shap
    from lime.lime_text import LimeTextExplainer
    from transformers import pipeline

    classify = pipeline("text-classification", str(distilbert(arguments.scratch)), top_k=None, batch_size=32)

    def probabilities(texts):
        return np.array([[x["score"] for x in sorted(row, key=lambda x: x["label"])] for row in classify(texts)])

    explainer = shap.Explainer(classify)
    return run(
        {"SHAP": lambda t: explainer([t]), "LIME": lambda t: LimeTextExplainer().explain_instance(t, probabilities)}
    )


def ours(detector):
    from mgs.explain import explain

    explain("Warm it up.", "lime", detector=detector)
    return run({name: lambda t, name=name: explain(t, name.lower(), detector=detector) for name in ("SHAP", "LIME")})


SIDES = {
    "stock, DistilBERT": peer,
    "mgs, bundled": lambda arguments: ours(Detector.load()),
    "mgs, DistilBERT fp32": lambda arguments: ours(Detector.load(distilbert(arguments.scratch))),
}
