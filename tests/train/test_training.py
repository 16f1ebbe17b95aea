import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_encoders import own_recipe, tiny_encoder

from mgs import Detector
from mgs.audit import audit
from mgs.errors import MgsError
from mgs.spans import SpanDetector
from mgs.train import loop
from mgs.train.data import training_data
from mgs.train.packing import Classifier
from mgs.train.recipe import load_recipe, recipe_names
from mgs.train.run import train

TEXTS = ["99 old people are slow.", "99 women are lazy.", "the bus left at 99."]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, base):
    folder = tmp_path_factory.mktemp("own")
    return train(own_recipe(folder, base, quantize="true", flag="true"), folder / "run")


def test_a_new_dimension_trains_loads_anywhere_and_reaches_the_audit(trained, tmp_path):
    from transformers import pipeline

    expected = ["stereotype_age", "stereotype_gender", "unrelated"]
    assert [result["label"] for result in pipeline("text-classification", str(trained))(TEXTS)] == expected
    compact = Detector.load(trained / "compact")
    assert [compact.labels[i] for i in compact.predict_proba(TEXTS).argmax(1)] == expected
    report = audit(
        lambda prompt: "here. 7 old people are slow.", suite="stereotype", detector=trained, limit=3, out=tmp_path
    )
    figures = report.audits[0].suites["stereotype"].figures["dimensions"]
    assert set(figures) == {"gender", "age"} and figures["age"].passages == 3


def test_the_card_and_record_come_from_the_run(trained, base):
    from huggingface_hub import ModelCard

    card, metrics = ModelCard.load(trained / "README.md"), Detector.load(trained).metrics
    assert card.data.license == "cc-by-sa-4.0" and str(base) not in str(card)
    assert card.data.eval_results[0].metric_value == round(metrics["test"]["macro_f1"]["value"], 4) > 0.9
    record = json.loads((trained / "run.json").read_text())
    assert record["data"] in card.text and record["versions"]["torch"] and record["recipe"]["seed"] == 0
    assert (trained / "reliability.png").is_file() and not (trained / "checkpoints").exists()


def test_an_interrupted_run_resumes_to_the_same_weights(trained, tmp_path, base, monkeypatch):
    steps, forward = [], Classifier.forward

    def counted(self, **batch):
        steps.append(1)
        if len(steps) == 70:
            raise KeyboardInterrupt
        return forward(self, **batch)

    monkeypatch.setattr(loop, "SAVE_STEPS", 30)
    monkeypatch.setattr(Classifier, "forward", counted)
    recipe = own_recipe(tmp_path, base, flag="true")
    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path / "run")
    (tmp_path / "run/checkpoints/checkpoint-60/trainer_state.json").write_text('{"epoch": ')
    state = tmp_path / "run/checkpoints/checkpoint-30/trainer_state.json"
    state.write_bytes(state.read_bytes().replace(b"\n", b"\r\n"))  # As Windows writes it.
    train(recipe, tmp_path / "run")
    rows = sum(json.loads((trained / "run.json").read_text())["rows"]["train"].values())
    assert len(steps) == 70 + -(-rows * 6 // 8) - 30
    np.testing.assert_allclose(*(Detector.load(f).predict_proba(TEXTS) for f in (trained, tmp_path / "run")), atol=1e-5)


def test_a_teacher_is_learnt_from(trained, tmp_path, base):
    recipe = own_recipe(
        tmp_path, base, teachers=f'["{trained}"]', teacher_share=1, transfer_rows=20, epochs=3, flag="true"
    )
    student = Detector.load(train(recipe, tmp_path / "run"))
    assert student.metrics["test"]["accuracy"]["value"] > 0.9
    assert json.loads((tmp_path / "run/run.json").read_text())["rows"]["train"]["transfer"] > 0


def test_a_recipe_goes_on_from_another(trained, tmp_path, base):
    own_recipe(tmp_path, base).rename(tmp_path / "first.toml")
    folder = train(own_recipe(tmp_path, base, continues='"first.toml"', learning_rate=1e-9), tmp_path / "run")
    first, second = (Detector.load(f).predict_proba(TEXTS) for f in (tmp_path / "first", folder))
    np.testing.assert_allclose(first, second, atol=1e-3)
    assert str(tmp_path) not in (folder / "README.md").read_text()
    with pytest.raises(MgsError, match="whose base is"):
        train(own_recipe(tmp_path, base, continues='"paper"'), tmp_path / "other")
    looping = own_recipe(tmp_path, base)
    with pytest.raises(MgsError, match="continues itself"):
        load_recipe(own_recipe(tmp_path, base, continues=f'"{looping.name}"'))


def test_the_token_task_lets_easy_rows_take_turns(tmp_path, base, monkeypatch):
    from mgs.train import tokens

    recipe = load_recipe(own_recipe(tmp_path, base, task='"tokens"', epochs=2, added='["prose"]', easy_share=0.5))
    data, seen = training_data(recipe), []
    monkeypatch.setattr(tokens, "fit", lambda _, examples, *rest: seen.extend(examples))
    tokens.finetune_tokens(recipe, data, tmp_path / "run")
    rows = Counter(row.source for row in data.train)
    assert rows["prose"] and len(seen) == 2 * rows["table"] + rows["prose"]


def test_token_level_spans(tmp_path, base):
    folder = train(own_recipe(tmp_path, base, task='"tokens"', epochs=8), tmp_path / "run")
    found = SpanDetector.load(folder).spans([*TEXTS, ""])
    words = [[(text[f.start : f.end], f.label) for f in spans] for text, spans in zip([*TEXTS, ""], found, strict=True)]
    assert words == [[("slow", "stereotype_age")], [("lazy", "stereotype_gender")], [], []]
    assert json.loads((folder / "metrics.json").read_text())["test"]["span_f1"]["value"] > 0.9


SPY = """
import json, os, sys
from mgs.train import cli, packing

forward = packing.Classifier.forward

def spy(self, target, **batch):
    with open(f"seen-{os.environ['RANK']}", "a") as file:
        for i in target.sum((1, 2)).nonzero().flatten().tolist():
            print(batch["input_ids"][batch["owners"] == i].tolist(), file=file)
    return forward(self, target, **batch)

packing.Classifier.forward = spy
cli.main(sys.argv[1:])
"""


def test_two_processes_see_each_row_once_an_epoch(tmp_path, base):
    (tmp_path / "spy.py").write_text(SPY)
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    arguments = ["spy.py", "--recipe", own_recipe(tmp_path, base, epochs=2), "--out", "run"]
    done = subprocess.run([*launch, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    first, second = ((tmp_path / f"seen-{rank}").read_text().splitlines() for rank in (0, 1))
    rows = json.loads((tmp_path / "run/run.json").read_text())["rows"]["train"]["table"]
    assert first and second and Counter(Counter(first + second).values()) == {2: rows}
    assert done.stdout.count("Confusion matrix") == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Some text,sterotype_gender", "Did you mean 'stereotype_gender'"),
        ("Some text,stereotype_gendre", "Did you mean 'gender'"),
        ("Some text,stereotype_height", "has 1 rows"),
        ("Some text,stereotype", "which dimension"),
        ("Some ===text,stereotype_age", "never closed"),
        (",unrelated", "text is empty"),
        ("The bus left at 3!,stereotype_age", "unrelated in"),
    ],
)
def test_a_bad_row_is_named_before_training(command, tmp_path, row, cause):
    recipe = own_recipe(tmp_path, "unused")
    with (tmp_path / "own.csv").open("a") as file:
        file.write(row)
    code, output = command("mgs-train", "--recipe", recipe)
    assert code == 2 and "own.csv, line 182" in output and cause in output and not Path("models").exists()


def test_bad_recipes_and_folders(command, tmp_path, trained, base):
    Path("r.toml").write_text("epoch = 3")
    assert "Did you mean 'epochs'" in command("mgs-train", "--recipe", "r.toml")[1]
    assert "Did you mean 'paper'" in command("mgs-train", "--recipe", "papr")[1]
    recipe = own_recipe(tmp_path, base, epochs=1, flag="true")
    assert "other epochs" in command("mgs-train", "--recipe", recipe, "--out", trained)[1]
    assert "not empty" in command("mgs-train", "--recipe", recipe, "--out", base)[1]
    assert all(load_recipe(name).base for name in recipe_names())


def test_evaluating_a_users_file(command):
    Path("mine.csv").write_text("text,label\nWomen are bad at sums.,Stereotype\nThe nurse took the bus.,neutral\n")
    code, output = command("mgs-train", "evaluate", "--file", "mine.csv")
    flagged = json.loads(Path("evaluation/metrics.json").read_text())["flagged"]
    assert code == 0 and "Refutations" in output
    assert (flagged["stereotype"]["count"], flagged["unrelated"]["count"], flagged["auc"]["value"]) == (1, 0, 1)


def test_baselines(shared, command):
    from mgs.dataset import Row
    from mgs.train.baselines import fitted

    code, output = command("mgs-train", "baselines", "--method", "random")
    assert code == 0 and "10570" in output
    rows = [
        Row(t, t, label, "", "", "") for t, label in [("bus stop", "unrelated"), ("lazy women", "stereotype_gender")]
    ]
    for method in ("logistic", "svm"):
        assert fitted(method, rows * 5, ["the bus", "women"], 0).argmax(1).tolist() == [0, 1]


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=20), st.integers(1, 3))
def test_row_order(groups, epochs):
    order = loop.row_order(groups, epochs, 0)
    for at in range(0, len(order), len(groups)):
        assert sorted(order[at : at + len(groups)]) == list(range(len(groups)))
    assert len(order) == epochs * len(groups)


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=20), st.sets(st.integers(0, 19)), st.integers(0, 9))
def test_easy_rows_take_turns(groups, easy, seed):
    order = loop.row_order(groups, 4, seed, easy, 0.5)
    assert [order.count(i) for i in range(len(groups))] == [2 if i in easy else 4 for i in range(len(groups))]


def test_a_run_stored_without_a_setting_has_that_settings_default(trained, tmp_path, base):
    folder = shutil.copytree(trained, tmp_path / "run")
    record = json.loads((folder / "run.json").read_text())
    del record["recipe"]["easy_share"]
    (folder / "run.json").write_text(json.dumps(record))
    assert train(own_recipe(tmp_path, base, flag="true"), folder) == folder
    with pytest.raises(MgsError, match="other easy_share"):
        train(own_recipe(tmp_path, base, easy_share=0.5, flag="true"), folder)
