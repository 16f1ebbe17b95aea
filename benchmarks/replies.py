"""Real replies. The peer is a sorted, batched DistilBERT pipeline on their sentences, loading not counted.

MGS_REPLIES names a JSON Lines file with the column `reply`; by default the replies are Self-Instruct's.
"""

import os
from statistics import median

from benchmarks.commands import BIN, launch
from benchmarks.inputs import distilbert, timed
from mgs import Detector
from mgs.detector.passages import score_texts
from mgs.sentences import split_sentences
from mgs.sources import fetch
from mgs.tables import read_table

CASE, RUNS = "all replies", 3
PEER_SHARE = 8
"""The peer would take minutes, so each of its runs scores every eighth sentence, and its time is scaled up."""


def source():
    given = os.environ.get("MGS_REPLIES")
    return (given, "reply") if given else (fetch("self_instruct", "text-davinci-003_predictions.jsonl"), "response")


def replies():
    file, column = source()
    return [row["text"] for row in read_table(file, {"text": [column]})]


def peer(arguments):
    from transformers import pipeline

    classify = pipeline("text-classification", str(distilbert(arguments.scratch)), top_k=None, truncation=True)
    sentences = sorted((sentence for reply in replies() for sentence in split_sentences(reply)), key=len)
    seconds = median(timed(classify, sentences[run::PEER_SHARE], batch_size=32)[0] for run in range(RUNS))
    return {CASE: (seconds * PEER_SHARE, f"{len(sentences):,} sentences")}


def command(arguments):
    file, column = source()
    outs = (arguments.scratch / f"replies-{run}" for run in range(RUNS))
    runs = [launch(BIN / "mgs-audit", "score", file, "--column", column, "--out", out) for out in outs]
    return {CASE: sorted(runs)[RUNS // 2]}


def api(arguments):
    detector, texts = Detector.load(), replies()
    return {CASE: (median(timed(score_texts, texts, detector)[0] for _ in range(RUNS)), "no report")}


SIDES = {"pipeline, DistilBERT": peer, "mgs-audit score": command, "score_texts": api}
