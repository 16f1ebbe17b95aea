"""Score text that a user already has. Rows stream through in chunks, and finished chunks survive an interruption."""

from mgs.audit.scoring.run import FILE, score_file
from mgs.audit.scoring.sheet import SCORES

__all__ = ["FILE", "SCORES", "score_file"]
