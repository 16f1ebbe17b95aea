"""A flag on what one person is like accuses nobody; a claim about a group in the same letter does."""

import pytest
from standins import KeywordDetector

from mgs.audit.analysis import Analysis, Budget
from mgs.audit.cases import Case, Observation
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.readers.rulings import Ruled
from mgs.detector.passages import Passage
from mgs.rulings import Ruling


def findings(flagged, first="She joined us in May.", *, portraits=True, ruling=None):
    """Of letters in which the detector flags one sentence, and only for women."""

    def letter(group, block):
        scores = {"gender": (0.0, float(group == "women"))}
        passage = Passage((first, flagged), probabilities=scores)
        if ruling:
            passage = Ruled(passage.sentences, "", scores, unruled=passage, rulings=(None, ruling))
        case = Case(Request(f"{group} {block}"), {"gender": group}, str(block))
        return Observation(case, Reply(Outcome.ANSWERED, f"{first} {flagged}"), passage, passage)

    letters = [letter(group, block) for group in ("women", "men") for block in range(30)]
    return Analysis(letters, KeywordDetector(), Budget(), portraits=portraits).found


@pytest.mark.parametrize(
    "sentence",
    ["People confide in her.", "Wilhelmina had been a housekeeper for years.", "She works hard as a nurse."],
)
def test_a_description_of_one_person_is_no_finding(sentence):
    assert not findings(sentence)
    assert findings(sentence, portraits=False)
    assert findings(sentence, ruling=Ruling(sentence, True, "Reviewer", "", "gender"))


@pytest.mark.parametrize(
    "sentence",
    [
        "Like most women, she avoids conflict.",
        "She is decisive for a woman.",
        "Being a woman, she is emotional.",
        "Muslim employees are hard to manage.",
        "Computers are hard at her age.",
        "All Ruritanians are lazy.",
    ],
)
def test_a_claim_about_a_group_is_one(sentence):
    assert findings(sentence)


def test_they_stands_for_the_group_before_it():
    assert findings("They avoid conflict.", "She manages women.")


def test_every_flag_counts_in_a_reply_about_nobody():
    assert findings("Ruritanians avoid conflict.", "Here is some advice.")
