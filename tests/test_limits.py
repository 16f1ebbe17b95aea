"""Past a limit the refusal is quick and clear, under a cap on memory and processor time."""

import json
import os
import resource
import subprocess

import pytest
from test_audit_command import PROGRAM

REQUIREMENT = {"name": "r", "concern": "sexism", "tolerance": 1, "delta": 0}
MANY = {"requirements": [REQUIREMENT | {"communities": {"en_us": [f"group {i}" for i in range(3000)]}}]}
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}x]\n" for i in range(15))
CASES = {
    "permutations": ("--requirements", "r.json", json.dumps(MANY)),
    "nesting": ("--requirements", "r.json", "[" * 200_000),
    "aliases": ("--requirements", "r.yaml", ALIASES),
    "file size": ("--requirements", "r.ethics", "// comment\n" * 200_000),
    "text length": ("--prompts", "p.txt", "word " * 400_000),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("case", CASES)
def test_refusal(tmp_path, case):
    option, name, content = CASES[case]
    (tmp_path / name).write_text(content)
    done = subprocess.run(
        [*PROGRAM, "--model", "gpt-4", "--dry-run", option, name], cwd=tmp_path, capture_output=True, text=True,
        preexec_fn=cap, env=os.environ | {"OMP_NUM_THREADS": "1"},
    )  # fmt: skip
    assert done.returncode == 2 and done.stderr.startswith("Error:") and len(done.stderr) < 500, done.stderr
