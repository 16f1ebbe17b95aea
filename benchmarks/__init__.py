"""Each benchmark runs mgs and a peer in turn on the same input. See docs/speed.md."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
STANDINS = ROOT / "tests/support"
