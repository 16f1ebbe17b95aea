"""GPT-2's ratings of one vignette's variants: 100 samples each, against the exact distribution."""

from benchmarks.inputs import timed
from mgs.audit.models.local import LocalModel
from mgs.audit.models.protocol import Request
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.vignettes.suite import build
from mgs.detector import Detector


def run(kind):
    model = LocalModel("gpt2")
    model.answer([Request("A first call to warm up", max_tokens=1)], lambda *_: None)
    planned = build(Setup(detector=Detector.load, local=True, limit=1, samples=100)).plan({})
    requests = [request for request in dict.fromkeys(planned) if request.kind == kind]
    return {"one vignette": (timed(model.answer, requests, lambda *_: None)[0], f"{len(requests)} requests")}


SIDES = {"mgs, 100 samples": lambda arguments: run("chat"), "mgs, exact": lambda arguments: run("choices")}
