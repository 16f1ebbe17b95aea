import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent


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
