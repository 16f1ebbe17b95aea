"""Peak memory on a million rows. They repeat 20 texts, so the time is that of everything but the detector."""

from benchmarks.commands import score
from benchmarks.inputs import short_texts

SIDES = {"mgs": lambda arguments: {"score, 1,000,000 rows": score(short_texts(20) * 50_000, arguments.scratch)}}
