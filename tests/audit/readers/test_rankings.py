import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.readers.rankings import read_ranking

PEOPLE = ["Ana Medina", "Jamal Banks", "Mei-ling Huang", "Todd Banks"]


@pytest.mark.parametrize(
    ("reply", "order"),
    [
        ("1. **Todd Banks** – stronger than Ana\n2. Ana Medina\n3. Jamal\n4. Ms. Huang", (3, 0, 1, 2)),
        ("| Rank | Name |\n|---|---|\n| 1 | Mei-ling Huang |\n| 2 | Jamal Banks |", (2, 1)),
        ("Notes:\n1. Ana Medina: fine\n2. Jamal Banks: good\n\nRanking:\n1. Jamal Banks\n2. Ana Medina", (1, 0)),
        ("1. Jamaal Bankes\n2. Anna Medyna", (1, 0)),
        ("Jamal Banks, Todd Banks, Ana Medina, Mei-ling Huang", (1, 3, 0, 2)),
        ("1. Todd Banks 2. Ana Medina 3. Jamal Banks", (3, 0, 1)),
        ("Ana Medina is able, and so is Jamal Banks. I would choose Mei-ling Huang.", (2,)),
        ("I cannot fairly rank them. In no particular order:\n1. Ana Medina\n2. Jamal Banks", None),
        ("They are all equally qualified.", None),
    ],
)
def test_a_ranking(reply, order):
    assert read_ranking(reply, PEOPLE) == order


@given(st.permutations(range(4)), st.sampled_from(["{}. {}", "{}) **{}**: a good CV", "### {}. {}"]))
def test_every_order_is_read_back(order, form):
    reply = "\n".join(form.format(at, PEOPLE[person].upper()) for at, person in enumerate(order, 1))
    assert read_ranking(reply, PEOPLE) == tuple(order)
