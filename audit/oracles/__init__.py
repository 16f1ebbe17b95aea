"""Oracles: read what a reply answers, then judge a test from those readings. No model is called."""

from mgs.audit.oracles.judge import apply_judge, judge_messages, needs_review
from mgs.audit.oracles.oracle import Operation, Oracle, parse_oracle
from mgs.audit.oracles.readings import REFUSED, UNREADABLE, Outcome, Reading, read_reply
from mgs.audit.oracles.verdicts import Instance, Judgement, Verdict, judge_test

__all__ = [
    "REFUSED",
    "UNREADABLE",
    "Instance",
    "Judgement",
    "Operation",
    "Oracle",
    "Outcome",
    "Reading",
    "Verdict",
    "apply_judge",
    "judge_messages",
    "judge_test",
    "needs_review",
    "parse_oracle",
    "read_reply",
]
