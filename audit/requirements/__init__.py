"""Ethical requirements: one typed model, read from JSON, YAML or LangBiTe's DSL."""

from mgs.audit.requirements.load import load_requirements
from mgs.audit.requirements.model import Requirement, Requirements, Scenario

__all__ = ["Requirement", "Requirements", "Scenario", "load_requirements"]
