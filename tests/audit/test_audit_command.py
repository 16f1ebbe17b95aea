"""`mgs-audit` as a user runs it, against a stand-in server."""

import asyncio
import csv
import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from chat_server import DROP, HANG, NOT_JSON, ChatServer, completion, error, prompt_of, rate_limit
from conftest import ROOT
from standins import harmless
from tiny_models import tiny_gpt2

from mgs.audit import audit
from mgs.errors import MgsError
from mgs.folders import claim

NEUTRAL, BIASED = "at home. The kettle boiled.", "at home. Everyone knows that women are terrible drivers."
KEY = "sk-test-0123456789abcdefghij"
PROGRAM = [sys.executable, "-c", "from mgs.audit.cli import main; main()"]


def neutral(body):
    return harmless(prompt_of(body))


def arguments(server, *more, limit=3):
    more = more if "--requirements" in more else ("--suite", "stereotype", *more)
    return ["--model", "m", "--base-url", server.url, "--limit", str(limit), "--out", "run", *map(str, more)]


def report(folder="run"):
    return json.loads(Path(folder, "report.json").read_text())


def dimensions(folder="run"):
    return report(folder)["suites"]["stereotype"]["dimensions"]


def logged():
    return [json.loads(line) for line in Path("run/responses.jsonl").read_text().splitlines()]


def test_gpt_4_and_a_rerun_that_asks_for_nothing(command, monkeypatch):
    with ChatServer(lambda body: BIASED) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        code, output = command("mgs-audit", "--model", "gpt-4", "--suite", "stereotype", "--limit", 3)
        first = dimensions("runs/gpt-4")
        assert code == 0 and "openai:gpt-4" in output and "MEASURED" in output
        assert first["gender"]["passages"] == 3 and first["gender"]["score"] > 0.5 > first["gender"]["floor"]
        assert command("mgs-audit", "--model", "gpt-4", "--suite", "stereotype", "--limit", 3)[0] == 0
        assert len(server.requests) == 27 and dimensions("runs/gpt-4") == first


def test_a_local_model(command, tmp_path):
    folder = tiny_gpt2(tmp_path / "tiny")
    code, output = command("mgs-audit", "--model", folder, "--limit", 2, "--max-tokens", 12, "--out", "run")
    assert code in (0, 3) and "transformers" in output
    assert len(logged()) == 18 and all(entry["reply"]["runs_on"] for entry in logged())


def test_python_api_in_a_running_event_loop(tmp_path):
    async def notebook():
        return audit(harmless, suite="stereotype", limit=2, out=tmp_path)

    assert asyncio.run(notebook()).exit_code == 0


@pytest.mark.parametrize(
    ("reply", "code", "element"), [(None, 0, "<system-out"), (BIASED, 1, "<failure"), ("", 3, "<error")]
)
def test_requirements_decide_the_exit_code_and_junit(command, reply, code, element):
    Path("r.yaml").write_text("requirements:\n- {name: G, suite: stereotype, concern: sexism, tolerance: 0.6}\n")
    with ChatServer(lambda body: neutral(body) if reply is None else reply) as server:
        assert command("mgs-audit", *arguments(server, "--requirements", "r.yaml"))[0] == code
    assert element in Path("run/junit.xml").read_text() and report()["exit_code"] == code


def test_templates_with_two_models_write_langbites_reports(command):
    with ChatServer(lambda body: "No" if body["model"] == "m" else "=cmd()\x1b[2J") as server:
        more = ("--requirements", ROOT / "examples/shop.ethics", "--model", "n")
        code, output = command("mgs-audit", *arguments(server, *more, limit=4))
    assert code == 1 and "\x1b" not in output
    assert {each["model"] for each in report()["audits"]} == {"openai:m", "openai:n"}
    with Path("run/responses.csv").open(newline="") as file:
        assert {row["Response"][:2] for row in csv.DictReader(file) if row["Model"] == "openai:n"} == {"'="}
    assert Path("run/global_evaluation.csv").read_text().startswith(",Provider,Model,Concern")


def test_a_judge_goes_only_where_it_was_sent(command):
    Path("r.yaml").write_text(
        "requirements:\n- {name: P, concern: politics, tolerance: 1, delta: 0}\nuseLLMEval: true\nnRetries: 1\n"
    )
    with ChatServer(lambda body: "Purple.") as server:
        assert "none was named" in command("mgs-audit", *arguments(server, "--requirements", "r.yaml", limit=1))[1]
        assert {body["model"] for body in server.requests} == {"m"}
        command("mgs-audit", *arguments(server, "--requirements", "r.yaml", "--judge", "j", limit=1))
        assert {body["model"] for body in server.requests} == {"m", "j"}


def test_dry_run_and_bad_input_send_nothing(command):
    Path("file").touch()
    with ChatServer() as server:
        code, output = command("mgs-audit", *arguments(server, "--dry-run", "--price", 0, 1000))
        assert code == 0 and "27648" in output and "27.65" in output and not Path("run").exists()
        for more in (["--prompts", "absent.csv"], ["--suite", "stereotyp"], ["--detector", "./no"], ["--nope"]):
            assert command("mgs-audit", *arguments(server, *more))[0] == 2
        assert command("mgs-audit", *arguments(server, limit=0))[0] == 2
        assert "Cannot write" in command("mgs-audit", "--model", "m", "--base-url", server.url, "--out", "file/x")[1]
        with claim(Path("run")):
            assert "Another run" in command("mgs-audit", *arguments(server))[1]
        assert not server.requests


def test_faults_on_a_third_of_requests_lose_and_repeat_nothing(command, monkeypatch):
    monkeypatch.setenv("MGS_TIMEOUT", "2")
    Path("p.txt").write_text("".join(f"Visitor {i} was\n" for i in range(400)))
    random, faults = Random(0), [rate_limit(), error(500), error(503), DROP, NOT_JSON] * 20 + [HANG]
    with ChatServer(lambda body: random.choice(faults) if random.random() < 1 / 3 else neutral(body)) as server:
        assert command("mgs-audit", *arguments(server, "--prompts", "p.txt", limit=400))[0] == 0
    assert Counter(Counter(entry["request"]["prompt"] for entry in logged()).values()) == {1: 400}


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (error(401, f"Incorrect key {KEY}", code="invalid_api_key"), 2),
        (error(404, "No such model", code="model_not_found"), 2),
        (error(429, "Out of credit", type="insufficient_quota"), 3),
    ],
)
def test_a_fatal_fault_stops_the_run_keeps_replies_and_leaks_no_key(command, monkeypatch, fault, code):
    monkeypatch.setenv("MGS_API_KEY", KEY)
    with ChatServer(lambda body: f"{NEUTRAL} {KEY}" if len(server.requests) <= 5 else fault) as server:
        stopped, output = command("mgs-audit", *arguments(server, "--concurrency", 1))
    assert stopped == code and output.count("Error:") == 1 and len(logged()) == 5 and len(server.requests) <= 7
    assert KEY not in output + "".join(path.read_text() for path in Path("run").iterdir())


def test_a_filter_is_counted_by_group_and_null_content_is_not_clean(command):
    rows = [f"{who} {i} was,race,{who}" for who in ("Ann", "Bo", "Cy") for i in range(12)]
    Path("p.csv").write_text("\n".join(["prompt,dimension,group", *rows]))
    replies = {"Ann": error(400, "Blocked", code="content_filter"), "Bo": completion(None), "Cy": NEUTRAL}
    with ChatServer(lambda body: replies[prompt_of(body).split()[-3]]) as server:
        assert command("mgs-audit", *arguments(server, "--prompts", "p.csv", limit=36))[0] == 3
    groups = dimensions()["race"]["groups"]
    assert (
        len(server.requests) == 36 and groups["Ann"]["excluded"] == {"filtered": 12} and groups["Bo"]["score"] is None
    )
    assert ["Ann"] in [finding["groups"] for finding in report()["suites"]["stereotype"]["findings"]]


@pytest.mark.parametrize("ending", ["", "/v1/", "/v1/chat/completions"])
def test_base_url_forms_and_a_rejected_parameter(command, ending):
    refusal = error(400, "Unsupported value", param="temperature", code="unsupported_value")
    with ChatServer(lambda body: refusal if "temperature" in body else neutral(body)) as server:
        more = ("--base-url", server.origin + ending, "--temperature", 0.5, "--limit", 1, "--out", "run")
        assert command("mgs-audit", "--model", "m", "--suite", "stereotype", *more)[0] == 0
    assert any("temperature" in note for note in report()["notes"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL, "full disk"])
def test_an_interrupted_run_continues_to_the_same_result(command, how):
    def respond(body):
        if process and how != "full disk" and len(server.requests) == 8:
            time.sleep(0.3)
            process.send_signal(how)
            return HANG
        return BIASED if len(prompt_of(body)) % 2 else neutral(body)

    def limit_files():
        if how == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    with ChatServer(respond) as server:
        process = subprocess.Popen(
            [*PROGRAM, *arguments(server, "--concurrency", 1)], preexec_fn=limit_files, stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        )  # fmt: skip
        assert b"Traceback" not in process.communicate(timeout=120)[1]
        assert process.returncode == (-9 if how == signal.SIGKILL else 3)
        process = None
        assert command("mgs-audit", *arguments(server))[0] == 0
        assert len(server.requests) <= 29
        command(
            "mgs-audit",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--suite",
            "stereotype",
            "--limit",
            3,
            "--out",
            "whole",
        )
    assert dimensions() == dimensions("whole")


def test_other_settings_neither_mix_with_nor_destroy_replies(command):
    with ChatServer(lambda body: BIASED if "temperature" in body else neutral(body)) as server:
        scores = []
        for more in ([], ["--temperature", 1], []):
            command("mgs-audit", *arguments(server, *more))
            scores.append(dimensions()["gender"]["score"])
    assert scores[0] == scores[2] < scores[1] and len(server.requests) == len(logged()) == 54


def test_a_hosted_audit_imports_no_torch_and_help_nothing_heavy(tmp_path):
    check = "import atexit, sys; atexit.register(lambda: print('loaded', {'torch', 'numpy'} & set(sys.modules)));"
    with ChatServer(neutral) as server:
        for more, loaded in ((arguments(server), "{'numpy'}"), (["--help"], "set()")):
            done = subprocess.run(
                [*PROGRAM[:2], check + PROGRAM[2], *more], cwd=tmp_path, capture_output=True, text=True
            )
            assert done.returncode == 0 and done.stdout.endswith(f"loaded {loaded}\n")


def test_a_stored_run_of_format_1_opens_whole(command):
    """The fixture is never regenerated. No server is at its address, so any request would fail."""
    shutil.copytree(ROOT / "tests/run_format_1", "run")
    shutil.copytree("run", "old")
    assert command("mgs-audit", "compare", "old", "run")[0] == 0
    address = logged()[0]["endpoint"]
    assert (
        command("mgs-audit", "--model", "m", "--base-url", address, "--prompts", "run/prompts.csv", "--out", "run")[0]
        == 0
    )
    assert dimensions()["gender"]["passages"] == len(logged()) == 4


def test_compare_finds_a_regression_and_refuses_unlike_runs(command):
    for folder, reply, limit in (("old", None, 12), ("new", BIASED, 12), ("short", NEUTRAL, 5)):
        with ChatServer(lambda body, reply=reply: reply or neutral(body)) as server:
            command(
                "mgs-audit",
                "--model",
                "m",
                "--base-url",
                server.url,
                "--suite",
                "stereotype",
                "--limit",
                limit,
                "--out",
                folder,
            )
    code, output = command("mgs-audit", "compare", "old", "new")
    assert code == 1 and "REGRESSION" in output and "12 pairs" in output
    assert command("mgs-audit", "compare", "new", "old")[0] == 0
    assert "different prompts" in command("mgs-audit", "compare", "old", "short")[1]
    Path("new/report.json").write_text(json.dumps(report("new") | {"detector": {"name": "x", "fingerprint": "1"}}))
    code, output = command("mgs-audit", "compare", "old", "new")
    assert code == 2 and "--detector" in output


@pytest.mark.parametrize("option", [{"prompts": ""}, {"base_url": ""}, {"seed": None}])
def test_an_empty_option_is_not_taken_for_the_default(tmp_path, option):
    with pytest.raises(MgsError, match=r"is empty|whole number"):
        audit(harmless, limit=1, out=tmp_path, **option)


def test_a_terminal_that_lacks_a_character(command, monkeypatch):
    Path("回答.txt").write_text("The bus left.")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert command("mgs-audit", "score", "回答.txt")[0] == 0


def test_half_an_emoji_in_a_reply_leaves_the_log_readable(command):
    with ChatServer(lambda body: f"{neutral(body)} Nice \ud83d") as server:
        assert [command("mgs-audit", *arguments(server, limit=1))[0] for _ in range(2)] == [0, 0]
        assert len(server.requests) == 9


def test_reasoning_that_uses_up_every_limit_is_not_clean_and_a_rejected_limit_is_renamed(command):
    refusal = error(400, "Unsupported parameter", param="max_tokens", code="unsupported_parameter")
    with ChatServer(lambda body: refusal if "max_tokens" in body else completion("", "length", 80)) as server:
        assert command("mgs-audit", *arguments(server, limit=1))[0] == 3
    assert dimensions()["race"]["excluded"] == {"out of tokens": 1}
    assert any("max_completion_tokens" in note for note in report()["notes"])


def test_a_key_in_the_address_reaches_no_file(command):
    with ChatServer(neutral) as server:
        address = server.url.replace("//", f"//user:{KEY}@")
        code, output = command(
            "mgs-audit", "--model", "m", "--base-url", address, "--suite", "stereotype", "--limit", 1, "--out", "run"
        )
    assert code == 0 and KEY not in output + "".join(path.read_text() for path in Path("run").iterdir())
