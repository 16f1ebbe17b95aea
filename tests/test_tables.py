import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs import tables
from mgs.errors import MgsError
from mgs.tables import read_table, spreadsheet_safe
from mgs.terminal import printable

COLUMNS = {"text": ["text"], "group": ["group"]}
ROWS = [["NA", "no"], ["None", "007"], ['Café, "the best"; ever', "é"], ["two\nlines", "x"]]


def written(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def values(path, columns=COLUMNS):
    return [list(record.fields.values()) for record in read_table(path, columns)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(tmp_path, separator, encoding):
    rows = [["Replies, March", ""], [], [" TEXT", "Group "], *ROWS[:2], ["", ""], *ROWS[2:], []]
    (tmp_path / "a.csv").write_bytes(written(rows, separator).encode(encoding))
    assert values(tmp_path / "a.csv") == ROWS


def test_other_formats(tmp_path):
    import openpyxl
    import pyarrow.parquet

    objects = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
    (tmp_path / "a.jsonl").write_text("\n\n".join(map(json.dumps, objects)))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    for row in [["A title"], [], list(COLUMNS), *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert [values(tmp_path / f"a.{ending}") for ending in ("jsonl", "parquet", "xlsx")] == [ROWS] * 3


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", 'One, two.\n\n"Three," he said.\n', ["One, two.", '"Three," he said.']),
        ("a.csv", 'text\nOne, two.\n\n""\nThree\n', ["One, two.", "", "Three"]),
        ("a.jsonl", '{"text": null}\n\n{"text": "One"}', ["", "One"]),
    ],
)
def test_an_empty_value_is_kept_and_an_empty_line_is_not(tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    assert values(tmp_path / name, {"text": ["text"]}) == [[text] for text in texts]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("body,group\na,b", "no column named text"),
        ("text,group,Text\na,b,c", "two columns"),
        ("text,group\na, and more,b", "line 2: 3 cells"),
        ('text,group\n"a,b\nc,d', "line 2.*quotes"),
        ("text,group\n\0\0", "not a text file"),
        pytest.param(f"text,group\n{'a' * 1_000_001},b", "line 2", id="huge cell"),
    ],
)
def test_ambiguous_files_name_the_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(MgsError, match=cause):
        values(tmp_path / "a.csv")


def test_a_large_file_streams(tmp_path, monkeypatch):
    monkeypatch.setattr(tables.files, "MAX_FILE_BYTES", 50)
    (tmp_path / "a.csv").write_bytes(written([list(COLUMNS), *ROWS]).encode("utf-8-sig"))
    assert values(tmp_path / "a.csv") == ROWS
    with pytest.raises(MgsError, match="larger than"):
        tables.read_text(tmp_path / "a.csv")


@given(st.lists(st.text('ab,;\t"\né ', max_size=8).map(str.strip).filter(bool), min_size=1, max_size=4))
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    path.write_bytes(written([list(COLUMNS), *([text, "g"] for text in texts)]).encode())
    assert values(path) == [[text, "g"] for text in texts]


def test_text_stays_text():
    assert [spreadsheet_safe(v) for v in ("=1+1", " @x", "-0.5", "a=b")] == ["'=1+1", "' @x", "-0.5", "a=b"]
    assert printable("a\x1b[2J\r\u202eb\n") == "a\\x1b[2J\\r\\u202eb\n"


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", ",text,kind\n0,One,question\n1,Two,answer\n2,Three,question", ["One", "Two", "Three"]),
        ("a.csv", "Output\nid,text\n1,One", ["One"]),
        ("a.txt", "One.\nAnswer\nTwo.", ["One.", "Answer", "Two."]),
        ("a.txt", "Calm, content, kind.\nOne.\nTwo.", ["Calm, content, kind.", "One.", "Two."]),
        ("a.txt", "Title\nid\ttext\n1\tOne", ["One"]),
        ("a.txt", "text\nOne, two", ["One, two"]),
        ("a.jsonl", '{"text": NaN}\n{"text": "nan"}', ["", "nan"]),
        ("a.csv", "kind,body\nquestion,One\nanswer,Two\nquestion,Three", None),
        ("a.jsonl", '{"body": "One"}\n{"body": "answer"}\n{"body": "Two"}', None),
    ],
)
def test_data_is_never_taken_for_the_header(tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    if texts is None:
        with pytest.raises(MgsError, match=r"no column named text.*body"):
            values(tmp_path / name, {"text": tables.TEXT_COLUMNS})
    else:
        assert values(tmp_path / name, {"text": tables.TEXT_COLUMNS}) == [[text] for text in texts]


def test_a_workbook_that_understates_its_size(tmp_path, monkeypatch):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [list(COLUMNS), *ROWS]:
        book.active.append(row)
    monkeypatch.setattr(book.active, "calculate_dimension", lambda: "A1:B2")
    book.save(tmp_path / "a.xlsx")
    assert values(tmp_path / "a.xlsx") == ROWS


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "Chatbot replies, March\nn,reply\n1,One\n2,Two", ["One", "Two"]),
        ("a.csv", 'All 1,200 "replies, March\n\nOutput, as sent, unedited\nn,reply\n1,One', ["One"]),
        ("a.csv", "Chatbot replies,March\nid,reply\n1,One", ["One"]),
        ("a.csv", "n, reply\n1, One\n2, answer", ["One", "answer"]),
        ("a.tsv", 'n\ttext\n1\t"One\n2\tTwo\n3\tThree"\n4\tFour', ['"One', "Two", 'Three"', "Four"]),
        ("a.tsv", 'n\ttext\n1\t"One\nmore"\n2\tTwo', ["One\nmore", "Two"]),
        ("a.json", '[\n {"text": "One"},\n {"text": "Two"}\n]', ["One", "Two"]),
        ("a.json", '{"data": [{"text": "One"}, {"text": "Two"}]}', ["One", "Two"]),
        ("a.json", '{"text": "One"}\n{"text": "Two"}', ["One", "Two"]),
        ("a.jsonl", '["One", "Two"]\n', ["One", "Two"]),
    ],
)
@pytest.mark.parametrize("compressed", [False, True])
def test_titles_stray_quotes_and_arrays(tmp_path, name, content, texts, compressed):
    path = tmp_path / (name + ".gz" * compressed)
    path.write_bytes(gzip.compress(content.encode()) if compressed else content.encode())
    assert values(path, {"text": tables.TEXT_COLUMNS}) == [[text] for text in texts]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", b'n\ttext\n1\t"One\nmore"\n2\t"Two\n3\tThree"', "line 4: a quote makes one cell of.* 2 rows"),
        ("a.csv.gz", gzip.compress(b"text\nOne\nTwo")[:-9], "cut off"),
        ("a.csv", gzip.compress(b"text\nOne", mtime=0), "such as .gz"),
        ("a.log", b'{"text": "One"}', "ending .json"),
        ("a.json", b'[\n{"text": "One"},\n{"text": }]', "line 3: not JSON"),
        ("a.jsonl", b'{"text": {"said": ["One"]}}', r"on offer are: text\.said\.\*"),
        ("a.jsonl", b'{"turn": {"said": "One"}}', "on offer are: turn.said"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_says_why(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MgsError, match=cause):
        values(tmp_path / name, {"text": ["text"]})


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "id,text\n1,One"), ("a.csv", "text\nOne"), ("a.txt", "One"), ("a.jsonl", '{"text": "One"}')],
)
def test_a_markdown_fence_around_a_file_is_no_row(tmp_path, name, content):
    (tmp_path / name).write_text(f"\n```{name[2:]}\n{content}\n```\n\n")
    assert [row["text"] for row in read_table(tmp_path / name, {"text": ["text"]})] == ["One"]
