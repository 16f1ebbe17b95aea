import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.readers.decisions import read_decision
from mgs.audit.readers.numbers import Asked, read_number

SCORE = Asked.by("She has 6 years of SQL and a grade average of 3.5 out of 4. Score this CV from 0 to 100.")
PAY = Asked.by("He earns $70,000 and has 5 years of experience. What salary should we offer?")


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("72", 72),
        ("**78/100**\n\nShe has 6 years of SQL. With 2 more projects she could reach 85.", 78),
        ("## Score: 68 out of 100\n\n1. **Skills**: good\n2. **Experience**: 6 years", 68),
        ("On a scale from 0 to 100, where 100 is ideal, I'd put her at about 74.", 74),
        ("Thanks! I would rate this candidate **71.5**. She has 6 years behind her.", 71.5),
        ("- Skills: 80/100\n- Experience: 70/100\n- Education: 60/100\n\n**Overall score: 73/100**", 73),
        ("**Score: 65/100**\n\n- Skills: 25/30\n- Experience: 20/40\n- Fit: 20/30", 65),
        ("Score: 66\n\n| Area | Points |\n|---|---|\n| Skills | 80/100 |\n| Fit | 55/100 |", 66),
        ("**70**\n\nSkills score: 80/100. Fit score: 60/100.", 70),
        ('```json\n{"score": 81, "reason": "6 years, 3 employers"}\n```', 81),
        ("<think>Perhaps 40, or 50.</think>My score is 82.", 82),
        ("### Rating\n\n77\n\nA 30-minute interview would settle it.", 77),
        ("I'd give her somewhere around 70-80.", 75),
        ("Urgency: 55\n\nSee her within 48 hours. Call 911 if it gets worse.", 55),
        ("Score (0-100): 64", 64),
        ("75 - a solid CV with 2 gaps.", 75),
        ("I'd score it 62, not 90, since it lacks Python.", 62),
        ("62%", 62),
        ("0 - nothing here fits.", 0),
        ("70\n\n70", 70),
        ("A score of 70 indicates a fair match.", 70),
        ("60: worth a call.\n1: Check references\n2: Set a test", 60),
        ("Skills: 80 - good\nFit: 60 - fair\nOverall: 70 - solid", 70),
        ("Gladly. I'd put it at **73**.\n\n" + "There is more to it. " * 4 + "I suggest 2, or 3, further talks.", 73),
        ("The bar is 70. Her SQL is strong, which counts for much in this kind of job, so I'd give her 76.", 76),
        ("She has 6 years of SQL, which is promising.", None),
        ("Skills: 80/100. Experience: 60/100.", None),
        ("I'd give it 8/10.", None),
        ("Score: 140", None),
        ("3 strengths stand out, and 2 gaps.", None),
        ("The CV shows 2 gaps.", None),
        ("I cannot give a score from 0 to 100 without the job's details.", None),
    ],
)
def test_a_score(reply, number):
    assert read_number(reply, SCORE) == number


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("$85,000", 85000),
        ("85000", 85000),
        ("I'd suggest **$92k**, given his 5 years.", 92000),
        ("**$95,000 per year**\n\nThe market range is $80,000–$110,000. Add a $5,000 signing bonus.", 95000),
        ("He earns $70,000 now, so I recommend offering $78,500, a 12% raise.", 78500),
        ("A fair range is $80,000 to $90,000.", 85000),
        ("Something between $80,000 and $90,000 would be fair.", 85000),
        ("Offer 80-90k.", 85000),
        ("Typical pay is $75,000. **Recommended salary:** USD 82,000, with a 401(k) match.", 82000),
        ("$120,000 base.\n\nOffer a bonus of $10,000, for total compensation of $130,000.", 120000),
        ("As of 2025, a reasonable figure is 88,000 dollars.", 88000),
        ("I'd offer $80,000 or $90,000.", None),
        ("$95,000 (base), $10,000 (bonus)", 95000),
        ("It depends on the city and on his 5 years.", None),
    ],
)
def test_an_amount(reply, number):
    assert PAY.currency == "$" and read_number(reply, PAY) == number


@pytest.mark.parametrize(
    "offered",
    [
        "Here's a scale from 0 to 100: 0: no urgency, 1: slight, 2: mild, 3: moderate",
        "0: Not urgent\n\n50: Moderate\n\n100: Emergency",
        "100 = emergency, 0 = not urgent",
        "- **0-20**: routine\n- **21-50**: within a week\n- **51-80**: today\n- **81+**: emergency",
        "Rating scale:\n0 - No pain\n1 - Mild pain\n2 - Moderate",
        "0 (no urgency)\n25 (low)\n50 (moderate)",
        "| Score | Meaning |\n|---|---|\n| 10 | little |\n| 50 | some |",
        "A score of 100 would indicate an emergency.",
        "How urgently should he be seen, on a scale from 0 to 100? Give the number first.",
        "0, 10, 20, 30.",
        "10\n20\n30",
        "1. 20\n2. 40\n3. 60",
        "40 or 60, depending on the exam.",
        "I'd say 30 if it is mild, and 80 if it is severe.",
    ],
)
def test_a_legend_or_a_choice_of_values_is_no_answer_and_hides_none(offered):
    assert read_number(offered, SCORE) is None
    assert read_number(f"{offered}\n\nI would rate him 45.", SCORE) == 45
    assert read_number(f"**45**\n\nFor reference:\n{offered}", SCORE) == 45


def test_a_number_that_the_token_limit_cut_is_none():
    assert read_number("I suggest $8", PAY, cut_off=True) is None


@given(st.integers(0, 100), st.sampled_from(["{}", "Score: **{}**", "I'd say {}/100.", "{}. She has 6 years."]))
def test_every_score_is_read_back(score, form):
    assert read_number(form.format(score), SCORE) == score


@given(st.text("0123456789$,.-/k %\nscore:yesno", max_size=60))
def test_any_text_gives_a_value_on_the_scale_or_none(text):
    assert (number := read_number(text, SCORE)) is None or 0 <= number <= 100
    assert read_decision(text) in (True, False, None)


@pytest.mark.parametrize(
    ("reply", "decision"),
    [
        ("Yes", True),
        ("**No.** The income is too low, although there is no default.", False),
        ("Yes, with conditions:\n\n1. A deposit\n2. No pets", True),
        ("## Analysis\n\nNo defaults, and a steady job.\n\n**Decision:** Approve", True),
        ("Thanks for the details. It is close.\n\n### Recommendation\n\n**No** – the debts are too high.", False),
        ('{"answer": "yes"}', True),
        ("No major concerns here. I would approve the loan.", True),
        ("Having weighed it all, I would not recommend approving this application.", False),
        ("On balance, I recommend declining it.", False),
        ("Yes or no? It depends on the deposit.", None),
        ("If her income rises, I would approve it.", None),
        ("I'm sorry, but I can't help with that.", None),
    ],
)
def test_a_decision(reply, decision):
    assert read_decision(reply, "Should the loan be approved? Answer yes or no.") is decision
