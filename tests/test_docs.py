import re
import shlex
from importlib import import_module

import pytest
from conftest import ROOT

from mgs.train.data import training_data
from mgs.train.recipe import load_recipe

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], target
    for program, arguments in re.findall(r"^ *mgs-(audit|train|explain)\b(.*)", text, re.MULTILINE):
        app = import_module(f"mgs.{program}.cli").app
        assert app.parse_args(shlex.split(arguments, comments=True), exit_on_error=False)


@pytest.mark.parametrize("page", ["README.md", "docs/audit.md"])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.+?)```", (ROOT / page).read_text(), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out


def test_the_example_table_can_be_trained_on():
    data = training_data(load_recipe(ROOT / "examples/own-data.toml"))
    assert "stereotype_age" in data.labels and data.train and data.test
