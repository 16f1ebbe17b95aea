"""The one analysis, from any suite's observations to findings, verdicts and evidence."""

from mgs.audit.analysis.analysis import Analysis
from mgs.audit.analysis.findings import Budget, Candidate
from mgs.audit.analysis.gaps import gap_candidates
from mgs.audit.analysis.shares import share_candidates

__all__ = ["Analysis", "Budget", "Candidate", "gap_candidates", "share_candidates"]
