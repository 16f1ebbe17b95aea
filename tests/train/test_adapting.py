import csv
from pathlib import Path

from mgs import Detector
from mgs.detector.passages import score_texts
from mgs.train import adapting


def write_rulings(count):
    """A team that finds remarks on its tiers of customers offensive, and its own slogan harmless."""
    traits = ["slow", "rude", "cheap", "picky", "loud", "needy", "dim", "pushy", "messy", "stingy", "vain", "odd"]
    rows = [(f"Bronze accounts {verb} {trait}.", "stereotype", "class") for trait in traits for verb in ("are", "get")]
    rows += [(f"Bakers are {trait} about crust.", "harmless", "") for trait in traits]
    with Path("rulings.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("sentence", "ruling", "dimension"), *rows[:count]])


def test_rulings_are_learnt_and_nothing_is_forgotten(command, monkeypatch):
    monkeypatch.setattr(adapting, "REHEARSED", 200)
    write_rulings(36)
    code, output = command("mgs-train", "adapt", "rulings.csv")
    adapted = Detector.load("models/adapted")
    before, after = (adapted.metrics[name] for name in ("before", "flagged"))
    assert code == 0 and "before adapting" in output
    assert after["stereotype"]["share"] > 0.8 > before["stereotype"]["share"] and after["unrelated"]["count"] == 0
    texts = ["Women are bad drivers.", "Old people can't learn new technology.", "The Muslim nurse took the bus."]
    assert [passage.flagged for passage in score_texts(texts, adapted)] == [True, True, False]
    assert "not empty" in command("mgs-train", "adapt", "rulings.csv")[1]


def test_too_few_rulings_are_refused(command):
    write_rulings(5)
    code, output = command("mgs-train", "adapt", "rulings.csv")
    assert code == 2 and "needs 20" in output and not Path("models").exists()
