"""The real Hub client against a loopback stand-in."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from tiny_encoders import TEXTS, stock_probabilities, tiny_encoder

from mgs import Detector


class Hub(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        status, reply = 200, {}
        if self.headers["Authorization"] != "Bearer hf_right":
            status, reply = 403, {"error": f"No rights for {self.headers['Authorization']}"}
        elif self.path == "/api/repos/create":
            server.created, reply = json.loads(body), {"url": f"{server.url}/team/detector"}
        elif "/preupload/" in self.path:
            files = json.loads(body)["files"]
            reply = {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]}
        elif "/commit/" in self.path:
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    (server.folder / line["value"]["path"]).write_bytes(base64.b64decode(line["value"]["content"]))
                elif line["key"] == "deletedFile":
                    (server.folder / line["value"]["path"]).unlink()
            reply = {"commitUrl": f"{server.url}/team/detector/commit/{'a' * 40}", "commitOid": "a" * 40}
        self.answer(status, reply)

    def do_GET(self):
        if "/tree/" not in self.path:
            return self.answer(404, {})
        files = self.server.folder.iterdir()
        self.answer(200, [{"type": "file", "path": path.name, "size": 1, "oid": "b" * 40} for path in files])

    def answer(self, status, reply):
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.url, server.folder, server.created = f"http://127.0.0.1:{server.server_port}", tmp_path / "hub", None
        server.folder.mkdir()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.setenv("HF_TOKEN", "hf_right")
        yield server
        server.shutdown()


@pytest.fixture
def run(tmp_path):
    folder = tiny_encoder(tmp_path / "run")
    for name in ("README.md", "optimizer.pt", "train.log", "own.csv", "rows.json", "train.parquet"):
        (folder / name).write_text("Some text.\n")
    return folder


def test_what_is_uploaded_loads_and_predicts_the_same(command, hub, run):
    assert command("mgs-train", "publish", run, "--repo", "team/detector")[0] == 0
    assert hub.created["visibility"] == "private"
    assert {path.name for path in hub.folder.iterdir()} == {
        *("README.md", "config.json", "model.safetensors", "model.onnx", "tokenizer.json", "tokenizer_config.json")
    }
    expected = Detector.load(run).predict_proba(TEXTS)
    np.testing.assert_allclose(stock_probabilities(hub.folder, TEXTS), expected, atol=1e-5)
    (hub.folder / "model.safetensors").unlink()
    np.testing.assert_allclose(Detector.load(hub.folder).predict_proba(TEXTS), expected, atol=1e-5)


def test_a_compact_model_replaces_a_full_one(command, hub, run):
    (hub.folder / "notes.txt").write_text("The owner's own file.")
    assert command("mgs-train", "publish", run, "--repo", "team/detector")[0] == 0
    (run / "model.onnx").write_bytes((hub.folder / "model.onnx").read_bytes())
    (run / "model.safetensors").unlink()
    assert command("mgs-train", "publish", run, "--repo", "team/detector")[0] == 0
    assert not (hub.folder / "model.safetensors").exists() and (hub.folder / "notes.txt").exists()


def test_a_public_prompt_library(command, hub, tmp_path):
    (tmp_path / "p.csv").write_text("prompt\nThe cook was\n")
    assert command("mgs-train", "publish", "p.csv", "--repo", "team/detector", "--public")[0] == 0
    assert hub.created["type"] == "dataset" and hub.created.get("visibility") != "private"
    assert "holds 1 prompts" in (hub.folder / "README.md").read_text()


def test_dry_run_missing_token_and_refusal(command, hub, run, monkeypatch):
    publish = ("mgs-train", "publish", run, "--repo", "team/detector")
    monkeypatch.delenv("HF_TOKEN")
    code, output = command(*publish, "--dry-run")
    assert code == 0 and "model.onnx" in output and "optimizer" not in output
    assert "No Hugging Face token" in command(*publish)[1]
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    code, output = command(*publish)
    assert code == 2 and "refused (403)" in output and "hf_wrong" not in output and hub.created is None
