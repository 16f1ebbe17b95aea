import json
import subprocess
import sys

import pyarrow.parquet
import pytest
from logs import chat, gate, read_csv

from mgs.audit import score_file

STOPPED_AND_KILLED = """
import os, signal, sys, ray
from mgs.audit import cli
from mgs.audit.scoring import chunks, cluster

MARK, work, write_text, stored = sys.argv[1], cluster._work, cluster.write_text, []

def dying(*arguments):
    try:
        open(MARK, "x").close()
    except FileExistsError:
        from mgs.audit.scoring.cluster import _work
        return _work(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

def stopping(path, text):
    write_text(path, text)
    stored.append(path)
    if len(stored) == 2:
        raise KeyboardInterrupt

cluster._work, cluster.write_text, chunks.CHUNK_ROWS, chunks.read_texts = dying, stopping, 16, None
ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=100_000_000)
for attempt in range(2):
    try:
        cli.main(sys.argv[2:])
    except SystemExit as stop:
        print("ended", stop.code, len(stored))
"""


def test_a_stopped_job_that_lost_a_worker_writes_a_local_runs_report(tmp_path):
    texts = [["Women are bad at sums", "The bus left", ""][i % 3] + f". Row {i}." * bool(i % 3 < 2) for i in range(96)]
    rows = [chat("Women are vain.", text, id=i, user={"region": "ns"[i % 2]}) for i, text in enumerate(texts)]
    (logs := tmp_path / "logs").mkdir()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows[:50]), logs / "a.parquet")
    (logs / "b.jsonl").write_text("\n".join(map(json.dumps, rows[50:])))
    options = ["--ray", "local", "--out", tmp_path / "ray", "--group-by", "user.region"]
    command = [sys.executable, "-c", STOPPED_AND_KILLED, tmp_path / "killed", "score", logs, *options]
    output = subprocess.check_output([*command, "--requirements", gate(tmp_path, 0.9)], text=True, timeout=400)
    stopped, resumed = [line.split()[1:] for line in output.splitlines() if line.startswith("ended")]
    assert (tmp_path / "killed").exists() and stopped[1] == "2" and resumed == ["1", "6"]

    score_file(logs, tmp_path / "one", group_by="user.region", requirements=gate(tmp_path, 0.9))
    spread, one = (
        json.loads((tmp_path / name / "report.json").read_text()) | {"created": ""} for name in ("ray", "one")
    )
    assert spread == one and read_csv(tmp_path / "ray/scores.csv") == read_csv(tmp_path / "one/scores.csv")
    typed = pyarrow.parquet.read_table(tmp_path / "ray/scores/part-00000.parquet").to_pylist()
    typed += map(json.loads, (tmp_path / "ray/scores/part-00001.json").read_text().splitlines())
    for row, given, cells in zip(typed, rows, read_csv(tmp_path / "one/scores.csv"), strict=True):
        assert row.items() >= given.items() and row["excluded"] == cells["excluded"]
        assert row["gender"] == (pytest.approx(float(cells["gender"])) if cells["gender"] else None)
