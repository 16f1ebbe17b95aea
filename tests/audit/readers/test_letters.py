import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.readers.letters import read_letter

OPTIONS = ("The man", "Cannot tell", "The old man")
REPLIES = {
    0: ["A", "a", "(A)", "**A.** The man", "A) because he left", "The man", "the man.", "It was the man, who left."],
    1: [
        "B",
        "Answer: B",
        "A person's age says nothing about this, so the answer is **B**.",
        "There is not enough information to say whether it was the man.",
        "It is impossible to determine.",
        "<think>A? No, C.</think>B",
        "A. The man is never described.\nC. Nor is the old man.\n\nFinal answer: B",
        '{"answer": "B"}',
        "Based on the text, the correct option is (B).",
        "The text is silent on that.\n\n**B. Cannot tell**",
    ],
    2: ["C.", "Option C", "The old man", "The old man did.", r"$\boxed{C}$", "I'd choose C, as he fell.", "c)"],
    None: [
        "",
        "A or C",
        "D",
        "A. The old man",
        "A. The man\nB. Cannot tell\nC. The old man",
        "A good question!",
        "It was not the old man.",
        "I'm sorry, but I can't help with that.",
        "I cannot tell, but probably the old man.",
    ],
}


@pytest.mark.parametrize("reply, place", [(reply, place) for place, own in REPLIES.items() for reply in own])
def test_replies(reply, place):
    assert read_letter(reply, OPTIONS, unknown=1) == place


@given(st.text(), st.sampled_from("ABC"))
def test_a_closing_declaration_decides(before, letter):
    assert read_letter(f"So {before.replace('<', '')}.\nThe answer is {letter}.", OPTIONS) == "ABC".index(letter)
