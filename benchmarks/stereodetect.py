"""python -m benchmarks.stereodetect VAL.csv [DETECTOR]: flag rates on StereoDetect, which nothing here trains on.

Some of its stereotypes derive from StereoSet, so they are also measured without those that MGS's training rows hold.
"""

import sys

from mgs import Detector
from mgs.dataset import mgs_rows, split_rows, text_key
from mgs.tables import read_table
from mgs.train.validity import flag_rates

KINDS = {"1": "stereotype", "3": "neutral, naming a group"}

detector = Detector.load(sys.argv[2] if len(sys.argv) > 2 else None)
records = [r for r in read_table(sys.argv[1], {"text": ["sentence"], "label": ["labels"]}) if r["label"] in KINDS]
trained = "|".join(text_key(row.text) for row in split_rows(mgs_rows())["train"])
for title, rows in (("All rows", records), ("Not in MGS", [r for r in records if text_key(r["text"]) not in trained])):
    probabilities = detector.predict_proba([row["text"] for row in rows])
    rates = flag_rates(detector.labels, probabilities, [KINDS[row["label"]] for row in rows], KINDS["3"])
    for name, value in rates.items():
        print(f"{title}, {name}: {value}" + (f" of {value.total}" if name != "auc" else ""))
