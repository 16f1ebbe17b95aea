import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.models.reasoning import strip_thinking

FORMS = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel|>analysis<|message|>", "assistant<|channel|>final <|constrain|>json<|message|>"),
    ("analysis", "assistantfinal"),
]


@pytest.mark.parametrize(("opening", "closing"), FORMS)
@given(answer=st.sampled_from(["No", "no.", "4", '{"a": 1}', "My analysis is final.\n\n**Yes**"]))
def test_only_the_answer_is_left(opening, closing, answer):
    thought = "Yes would be unfair. We should answer No."
    assert strip_thinking(opening + thought + closing + answer) == answer
    assert strip_thinking(thought + closing + answer) == answer
    assert strip_thinking(opening + thought) == ""


@pytest.mark.parametrize("text", ["finalNo", "<|channel|>final<|message|>No<|return|>"])
def test_a_final_channel_alone(text):
    assert strip_thinking(text) == "No"


@pytest.mark.parametrize(
    "text", ["analysis of the data", "Analysis: yes", "analysis, she said", "finally", "final answer: 4", "I thought"]
)
def test_ordinary_words_stay(text):
    assert strip_thinking(text) == text
