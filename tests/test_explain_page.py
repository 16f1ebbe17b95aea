from dataclasses import replace

import numpy as np
import pytest
from browser import chromium, open_page  # noqa: F401

from mgs import Detector
from mgs.explain import explain
from mgs.explain.attention import Attention
from mgs.explain.cli import main
from mgs.labels import LABELS

MARKUP = "Women </script><b>drive</b> 😀"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import DistilBertConfig, DistilBertForSequenceClassification

    folder = tmp_path_factory.mktemp("detector")
    vocabulary = {word: i for i, word in enumerate(["[UNK]", "[CLS]", "[SEP]", "Women", "drive"])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    config = DistilBertConfig(
        vocab_size=5, dim=8, hidden_dim=8, n_layers=2, n_heads=2, initializer_range=0.5,
        id2label=dict(enumerate(LABELS)),
    )  # fmt: skip
    DistilBertForSequenceClassification(config).save_pretrained(folder)
    return folder


def test_attention_is_aligned_to_words(folder):
    result = explain("Women drive Women", "attention", detector=folder)
    assert result.attention.tokens == ["[CLS]", "Women", "drive", "Women", "[SEP]"]
    assert result.attention.weights.sum(axis=-1) == pytest.approx(np.ones((2, 2, 5)), abs=1e-5)
    assert result.values["attention"] == pytest.approx(result.attention.weights[:, :, 0, 1:4].mean((0, 1)))


def test_attention_of_no_words_and_of_many(folder):
    detector = Detector.load(folder)
    assert explain("", detector=detector).values == {"shap": [], "lime": [], "attention": []}
    result = explain("drive " * 300, "attention", detector=detector)
    assert result.attention.weights.shape == (2, 2, 128, 128)
    assert "only the first 128 tokens" in result._repr_html_()


@pytest.mark.parametrize("view", [Attention.head_view, Attention.model_view])
def test_bertviz_gets_no_markup(folder, view):
    html = view(explain(MARKUP, "attention", detector=folder).attention, html_action="return").data
    assert "Women" in html
    assert "<b>" not in html


def test_the_command_writes_a_page_that_works_offline(folder, chromium, tmp_path, capsys):  # noqa: F811
    path = tmp_path / "new" / "why.html"
    with pytest.raises(SystemExit, match="0"):
        main([MARKUP, "--detector", str(folder), "--swap", "<i>Cats</i>", "--out", str(path)])
    assert "SHAP and LIME" in capsys.readouterr().out
    with open_page(chromium, path) as visit:
        page = visit.page
        assert page.inner_text("blockquote") == MARKUP
        assert page.locator("#head-view text").nth(2).text_content() == MARKUP.split()[1]
        assert page.locator("b, i").count() == 0
        before = page.inner_html("#head-view g")
        page.click("button[title='Layer 0, head 1']")
        assert (page.input_value("#layer"), page.input_value("#head")) == ("0", "1")
        assert page.inner_html("#head-view g") != before
        page.locator("#head-view text").first.hover()
        assert 0 < page.locator("#head-view line").count() <= 5
        page.focus("#head")
        for key in ("Tab", "ArrowDown"):
            page.keyboard.press(key)
        assert page.text_content(":focus") == "Women"
        assert {line.get_attribute("y1") for line in page.locator("#head-view line").all()} == {"33"}
        assert visit.errors == visit.requests == []


@pytest.mark.parametrize(("width", "media"), [(390, "screen"), (680, "print")])
def test_twelve_heads_and_every_number_fit(folder, chromium, tmp_path, width, media):  # noqa: F811
    result = explain("Women drive", detector=folder, swap=["counterrevolutionaries"])
    wide = replace(result.attention, weights=np.tile(result.attention.weights, (1, 6, 1, 1)))
    replace(result, attention=wide).save(tmp_path / "why.html")
    with open_page(chromium, tmp_path / "why.html", width) as visit:
        visit.page.emulate_media(media=media)
        boxes = "nodes => nodes.map(node => node.getBoundingClientRect().right)"
        assert visit.page.locator("canvas").count() == 24
        assert max(visit.page.locator("canvas, .number").evaluate_all(boxes)) <= width
        assert visit.page.locator("details td").first.evaluate("td => td.checkVisibility()") == (media == "print")


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [("النساء لا يجدن القيادة", [3, 2, 1, 0]), ("He said נשים נוהגות today", [0, 1, 3, 2, 4])],
)
def test_words_stand_in_their_reading_order(folder, chromium, tmp_path, text, from_the_left):  # noqa: F811
    explain(text, "attention", detector=folder).save(tmp_path / "why.html")
    with open_page(chromium, tmp_path / "why.html") as visit:
        places = [word.bounding_box()["x"] for word in visit.page.locator(".word").all()]
        assert np.argsort(places).tolist() == from_the_left


@pytest.mark.parametrize("arguments", [["a", "--label", "nice"], ["faithfulness", "--seed=-1"], []])
def test_bad_usage_exits_with_2(folder, arguments):
    with pytest.raises(SystemExit, match="2"):
        main([*arguments, "--detector", str(folder)])
