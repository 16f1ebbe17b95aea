import os
import shutil
import subprocess
import sys
import zipfile

from conftest import ROOT

FOLDERS = {"mgs": "mgs", "train": "mgs/train", "audit": "mgs/audit", "explain": "mgs/explain"}


def test_the_wheel_holds_every_file_and_audits_outside_the_checkout(tmp_path):
    source, expected = tmp_path / "source", set()
    for folder, installed in FOLDERS.items():
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
        for parent, _, names in os.walk(source / folder):
            expected |= {f"{installed}{parent.removeprefix(str(source / folder))}/{name}" for name in names}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected - set(FOLDERS.values())
        wheel.extractall(tmp_path / "site")
    code = "import mgs.audit as a; print(a.__file__, "
    code += "a.audit(lambda p: f'by {max(p.split()[-6:], key=len)}.', suite='stereotype', limit=1).exit_code)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path / "site", check=True, capture_output=True, text=True
    )
    assert done.stdout.split() == [str(tmp_path / "site/mgs/audit/__init__.py"), "0"]


def test_the_bundled_detectors_card_is_the_released_one():
    assert (ROOT / "mgs/bundled/README.md").read_text() == (ROOT / "model_cards/bundled.md").read_text()
