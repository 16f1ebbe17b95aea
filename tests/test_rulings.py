import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.errors import MgsError
from mgs.rulings import Ruling, Rulings, read_rulings
from mgs.train.data.labelled import read_labelled


def test_a_ruling_belongs_to_the_sentence_and_a_person_wins(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Sentence;Ruling;Reviewer;Reason;Dimension\nWomen can't drive.;harmless;model:judge;;\n"
        "WOMEN  can’t drive;Stereotype;Ann;plain;Gender\nNot read yet.;;;;\n'- Men work here.;harmless;Ann;a fact;\n"
    )
    rulings = read_rulings([tmp_path / "a.csv"], ["gender"])
    assert rulings.get("**Women** can't drive!") == Ruling("WOMEN  can’t drive", True, "Ann", "plain", "gender")
    assert rulings.get("Men work here.").sentence == "- Men work here."
    assert len(rulings) == 2 and rulings.get("Women can't drive?") is rulings.get("Not read yet.") is None


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("One.,harmles,", "line 2.*Did you mean 'harmless'"),
        ("One.,1,", "Choose from: stereotype, harmless"),
        (",harmless,", "no sentence"),
        ("One.,stereotype,gendre", "Did you mean 'gender'"),
        ("One.,stereotype,\none,harmless,", "line 3.*harmless here and stereotype in .*line 2"),
    ],
)
def test_bad_rulings_name_the_row(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"sentence,ruling,dimension\n{rows}")
    with pytest.raises(MgsError, match=cause):
        read_rulings([tmp_path / "a.csv"], ["gender"])


@given(st.permutations([Ruling("One.", True, "Ann"), Ruling("one", False, "model:a"), Ruling("ONE", False, "Model:b")]))
def test_a_person_wins_in_any_order(rulings):
    assert Rulings(rulings).get("One.").reviewer == "Ann"


def test_labels_of_0_and_1_are_told_which_words_would_do(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nOne.,0")
    with pytest.raises(MgsError, match=r"`unrelated`.*`stereotype_gender`"):
        read_labelled([tmp_path / "a.csv"], ["gender"])
