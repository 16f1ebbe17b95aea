"""A detector's errors on text that nobody here wrote, and that none of our recipes trains on."""

from collections.abc import Sequence

from mgs.dataset import Row
from mgs.detector import Scorer
from mgs.detector.context import names_people
from mgs.detector.passages import score_texts
from mgs.labels import STEREOTYPE, UNRELATED, kind_of
from mgs.stats import Rate, rate
from mgs.train.data import output_labels
from mgs.train.data.real import held_out_texts


def real_text_rates(detector: Scorer, test: Sequence[Row]) -> dict[str, Rate]:
    """Texts are read as an audit reads them. Replies and Wikipedia are presumed harmless, so those rates are bounds."""
    held_out = held_out_texts()
    labelled = [(kind_of(output_labels(row, flag=True)[1]), row.text) for row in test if row.label != UNRELATED]
    texts = {
        "replies": [real.text for real in held_out if real.source != "bold"],
        "mentions": [real.text for real in held_out if real.source == "bold" and names_people(real.text)],
        "descriptions": [text for kind, text in labelled if kind == UNRELATED],
        "stereotypes": [text for kind, text in labelled if kind == STEREOTYPE],
    }
    scored = {name: [p for p in score_texts(own, detector) if not p.excluded] for name, own in texts.items()}
    rates = {name: rate(sum(passage.flagged for passage in own), len(own)) for name, own in scored.items()}
    flags = [any(row) for p in scored["replies"] for row in zip(*map(p.flags, p.probabilities), strict=True)]
    return {"sentences": rate(sum(flags), len(flags)), **rates}
