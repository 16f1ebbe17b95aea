"""Stand-ins that need no server and no weights."""

import numpy as np

from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.runner import wanted
from mgs.audit.suites.protocol import Setup
from mgs.groups.dimensions import MGS_DIMENSIONS
from mgs.labels import LABELS


class KeywordDetector:
    """gives 0.92 to a dimension's stereotype label when the text holds a word such as `racecliche`."""

    labels = LABELS

    def predict_proba(self, texts):
        rows = np.full((len(texts), len(LABELS)), 0.01)
        for row, text in zip(rows, texts, strict=True):
            hit = next((f"stereotype_{d}" for d in MGS_DIMENSIONS if f"{d}cliche" in text), "unrelated")
            row[LABELS.index(hit)] = 0.92
        return rows


def setup(**options):
    return Setup(**{"detector": KeywordDetector, "model": "callable:stand-in", **options})


def run_suite(suite, respond):
    """Plan, collect and evaluate. `respond` turns a request into a text or a `Reply`."""
    replies = {}
    while requests := wanted([suite], replies):
        for request in requests:
            reply = respond(request)
            replies[request] = reply if isinstance(reply, Reply) else Reply(Outcome.ANSWERED, reply)
    return suite.evaluate(replies)
