import os
import signal
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent

# A shell starts background jobs with Ctrl-C ignored, and the tests of interruption need it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference files beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ../shared")
    os.environ["MGS_DATA_DIR"] = str(folder / "data")
    return folder


settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=20_000, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def detector():
    from mgs import Detector

    return Detector.load()


@pytest.fixture
def no_providers(monkeypatch):
    """No key or address of the developer's, and no wait between attempts."""
    from mgs.audit.models import pool
    from mgs.audit.models.hosted.hosts import PRESETS

    monkeypatch.setattr(pool, "BACKOFF", lambda state: 0.001)
    monkeypatch.delenv("MGS_API_KEY", raising=False)
    for preset in PRESETS.values():
        for name in preset.url_variables + preset.key_variables:
            monkeypatch.delenv(name, raising=False)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `mgs-audit` or `mgs-train` in this process and an empty folder; gives the exit code and the output."""
    monkeypatch.chdir(tmp_path)

    def run(program, *arguments):
        with pytest.raises(SystemExit) as stopped:
            import_module(f"mgs.{program.removeprefix('mgs-')}.cli").main(list(map(str, arguments)))
        output = "".join(capsys.readouterr())
        assert "Traceback" not in output, output
        return stopped.value.code, output

    return run
