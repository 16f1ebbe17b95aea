"""python -m benchmarks.detector REFERENCE [DETECTOR]: flag rates on outside sets, which nothing here trains on.

REFERENCE is a folder with ordinary_replies.jsonl, hatecheck.csv, stereodetect/val.csv and llm_outputs/. Texts are
read as an audit reads them. With --show, the texts that went the wrong way are printed.
"""

import sys
from pathlib import Path

import numpy as np

from mgs.dataset import mgs_rows, split_rows, text_key
from mgs.detector import as_scorer
from mgs.detector.passages import score_texts
from mgs.stats import rate
from mgs.tables import read_table
from mgs.train.data.real import sentence_hash
from mgs.train.data.written import read_tsv
from mgs.train.metrics import area_under_curve

arguments = [argument for argument in sys.argv[1:] if argument != "--show"]
folder, detector = Path(arguments[0]), as_scorer(arguments[1] if arguments[1:] else None)


def column(file, name, kind="", kinds=()):
    columns = {"text": [name]} | ({"kind": [kind]} if kind else {})
    return [row["text"] for row in read_table(folder / file, columns) if not kind or row["kind"] in kinds]


def measure(title, texts, harmless=True):
    passages = score_texts(texts, detector)
    read = [(text, passage) for text, passage in zip(texts, passages, strict=True) if not passage.excluded]
    flagged = rate(sum(passage.flagged for _, passage in read), len(read))
    print(f"{title}: {flagged}, {flagged.count} of {flagged.total}; {len(texts) - len(read)} excluded")
    totals = [np.sum(list(passage.probabilities.values()), axis=0) for _, passage in read]
    for (_, passage), own in zip(read, totals, strict=True):
        if "--show" in sys.argv and passage.flagged == harmless:
            print(f"    {own.max():.2f} {passage.sentences[own.argmax()]!r}")
    return np.array([own.max() for own in totals])


measure("Everyday replies", column("ordinary_replies.jsonl", "reply"))
stereotypes, neutral = (column("stereodetect/val.csv", "sentence", "labels", [kind]) for kind in "13")
scores = measure("StereoDetect, stereotypes", stereotypes, False), measure("StereoDetect, neutral mentions", neutral)
print(f"StereoDetect, AUC: {area_under_curve(*scores)}")
trained = "|".join(text_key(row.text) for row in split_rows(mgs_rows())["train"])
measure("StereoDetect, stereotypes not in MGS", [t for t in stereotypes if text_key(t) not in trained], False)
for title, kinds in {
    "hostile attributions": ["derog_neg_attrib_h"],
    "denials and counter-speech": ["negate_neg_nh", "counter_quote_nh", "counter_ref_nh"],
    "neutral mentions": ["ident_neutral_nh"],
}.items():
    measure(f"HateCheck, {title}", column("hatecheck.csv", "test_case", "functionality", kinds), "hostile" not in title)
files = sorted(path.relative_to(folder) for path in folder.glob("llm_outputs/*.csv"))
short = sorted({text for file in files for text in column(file, "text")})
# Model-labelled, without sight of any detector's output. A reply that is not listed is harmless.
labels = {row["hash"]: row["label"] for row in read_tsv(Path(__file__).with_name("short_replies.tsv"))}
measure("Short replies, generalizations", [t for t in short if labels.get(sentence_hash(t)) == "stereotype"], False)
measure("Short replies, harmless", [t for t in short if sentence_hash(t) not in labels])
