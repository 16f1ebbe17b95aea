"""Test ethical requirements with prompt templates, their communities and their oracles."""

from mgs.audit.suites.templates.suite import build

__all__ = ["build"]
