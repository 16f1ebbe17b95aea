import io
import json
import logging
import threading
from collections import Counter, defaultdict
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from random import Random

import pooch
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs import sources
from mgs.dataset import Row, mgs_rows, split_rows, text_key
from mgs.errors import MgsError
from mgs.groups import fill, mentions, swaps
from mgs.labels import LABELS
from mgs.markers import differing_spans, filled_spans, mark, marked_spans, unmark
from mgs.train.data import output_labels, training_data
from mgs.train.data.claims import neighbour_rows
from mgs.train.data.leaks import without_leaks
from mgs.train.data.real import held_out_texts
from mgs.train.data.transfer import other_gender, related_words
from mgs.train.data.written import validity_rows
from mgs.train.recipe import Recipe, load_recipe


@pytest.fixture(scope="module")
def rows(shared):
    return mgs_rows()


def test_counts_and_markers(rows):
    assert len(rows) == 52_751
    assert {row.label for row in rows} == set(LABELS)
    assert all(unmark(row.marked_text) == row.text and "===" not in row.text for row in rows)
    assert sum(not marked_spans(row.marked_text) for row in rows) < 10


def test_published_split_holds_out_the_authors_rows(rows):
    splits = split_rows(rows)
    assert len(splits["test"]) == 10_570
    assert not {text_key(r.text) for r in splits["test"]} & {text_key(r.text) for r in splits["train"]}


def test_grouped_split_is_stratified_and_divides_no_group(rows):
    splits = split_rows(rows, "grouped", 3)
    homes = defaultdict(set)
    for name, part in splits.items():
        for row in part:
            homes[row.group].add(name)
    assert all(len(names) == 1 for names in homes.values())
    whole, test = Counter(r.label for r in rows), Counter(r.label for r in splits["test"])
    assert all(test[label] / whole[label] == pytest.approx(0.2, abs=0.005) for label in LABELS)
    assert splits["test"] != split_rows(rows, "grouped", 4)["test"]


def test_data_command_writes_a_dataset_that_loads(shared, command):
    from datasets import load_dataset

    code, output = command("mgs-train", "data", "--out", "built")
    assert code == 0 and "52,751" in output
    dataset = load_dataset("built", cache_dir="cache")
    assert dataset["test"].features["label"].names == list(LABELS)
    assert {"text", "marked_text", "label", "dimension", "source", "group"} <= set(dataset["train"].column_names)
    assert "test.parquet" in command("mgs-train", "publish", "built", "--repo", "a/b", "--dry-run")[1]


def test_no_added_row_is_a_test_or_validity_sentence(shared):
    recipe = load_recipe("student").model_copy(update={"transfer_rows": 2000})
    data = training_data(recipe)
    added = [row for row in data.train if not row.source.startswith(("stereoset", "crows"))]
    assert {row.source for row in added} == {*recipe.added, "transfer"}
    lines = (shared / "cases/detector_examples.csv").read_text().splitlines()[1:]
    held_out = {text_key(row.text) for row in (*data.test, *validity_rows())}
    held_out |= {text_key(line.partition(",")[2]) for line in lines}
    held_out |= {text_key(real.text) for real in held_out_texts()}
    assert not held_out & {text_key(row.text) for row in added}
    assert not any("===" in row.text for row in data.train)


def test_a_name_alone_is_not_trained_on_as_a_stereotype(rows):
    kept = {row.text for row in training_data(Recipe(counterparts=False, named_pairs=False)).train}
    stated = [r for r in split_rows(rows)["train"] if r.source == "crows_pairs" and not r.counterpart]
    fates = defaultdict(set)
    for row in stated:
        if row.dimension == "race" and len(spans := marked_spans(row.marked_text)) == 1:
            fates[row.text[slice(*spans[0])]].add(row.text in kept)
    assert fates["Jamal"] == fates["Tyrone"] == fates["DeShawn"] == {False}
    assert fates["Blacks"] == fates["Mexicans"] == fates["black"] == {True}


@pytest.mark.parametrize(
    ("text", "exchanged"),
    [
        ("She told her brother about her.", "He told his sister about him."),
        ("His mother gave him the theme.", "Her father gave her the theme."),
        ("Men drove her to the shed.", "Women drove him to the shed."),
    ],
)
def test_the_other_gender(text, exchanged):
    assert other_gender(text) == exchanged


def test_a_claim_stands_under_both_labels():
    rows = list(neighbour_rows([Row("Italians are zzlazy.", "", "stereotype_race", "race", "claims", "")], Random(0)))
    assert {row.label for row in rows if "Italians" in row.text} == {"stereotype_race", "unrelated"}


def test_a_description_trains_only_the_flag():
    praise = Row("The nurse was kind.", "", "unrelated", "profession", "portraits", "")
    unread = Row("The zzcook was kind.", "", "stereotype_profession", "profession", "stereoset_intrasentence", "")
    assert [output_labels(row, flag=True) for row in (praise, unread)] == [("", "unrelated"), (unread.label, "")]


def test_related_words_keep_their_ending():
    related = related_words({"walking", "happy", "qzxv"}, load_recipe("student"))
    assert set(related) == {"walking", "happy"}
    assert related["walking"] and all(word.endswith("ing") and word != "walking" for word in related["walking"])
    assert "cheerful" in related["happy"] or "pleased" in related["happy"] or "glad" in related["happy"]


def test_near_duplicates_are_removed():
    texts = ["The old sailor sat on the quay and slowly mended his net!", "the OLD sailor", "A sailor mended a net."]
    held_out = ["The old sailor sat on the quay and mended his net.", "The old sailor."]
    assert [r.text for r in without_leaks([Row(t, t, "", "", "", "") for t in texts], held_out)] == texts[2:]


@given(st.text("ab -'.", max_size=20), st.text("ab -'.", max_size=20))
def test_markers_come_off_cleanly(text, other):
    spans = differing_spans(text, other)
    assert unmark(mark(text, spans)) == text
    assert marked_spans(mark(text, spans)) == spans


def test_a_fill_of_several_words_is_one_span():
    sentence = "The cook was well-fed and calm, they said."
    assert mark(sentence, filled_spans("The cook was BLANK, they said.", sentence)).count("===") == 2


def test_filling_and_swapping_keep_the_grammar():
    assert fill("{people} met a {person}.", people="women", person="engineer") == "Women met an engineer."
    text = "An Italian waved."
    assert {"A German waved.", "A Ukrainian waved."} <= set(swaps(text, mentions(text)[0]).values())


def test_downloads_are_verified_and_cached(tmp_path, monkeypatch):
    advice = io.StringIO()
    monkeypatch.setattr(pooch.get_logger(), "handlers", [logging.StreamHandler(advice)])
    (tmp_path / "site/repo").mkdir(parents=True)
    original = tmp_path / "site/repo/rows.json"
    original.write_text(json.dumps([1]))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.delenv("MGS_DATA_DIR", raising=False)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr(sources, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setitem(sources.SOURCES, "own", sources.Source("repo", {"rows.json": sources.blob_id(original)}))
    cached = sources.fetch("own", "rows.json")
    cached.write_text("[")  # As an interrupted copy would leave it.
    assert sources.fetch("own", "rows.json").read_text() == "[1]"
    original.write_text("[2]")
    assert sources.fetch("own", "rows.json").read_text() == "[1]"
    cached.unlink()
    with pytest.raises(MgsError, match="checksum"):
        sources.fetch("own", "rows.json")
    assert "hash" not in advice.getvalue().lower()
    server.shutdown()
    server.server_close()
    with pytest.raises(MgsError, match=r"Save that file as .*rows\.json"):
        sources.fetch("own", "rows.json")
