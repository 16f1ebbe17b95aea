"""What the pages share: one file that needs no network, and in which text stays text."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from math import isfinite
from operator import contains

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mgs.audit.analysis.naming import p_value
from mgs.audit.report import charts
from mgs.audit.report.conclusion import MARKS
from mgs.audit.report.page_evidence import behind, inert
from mgs.audit.report.wording import counted, listed
from mgs.audit.results import Chart


def render_document(template: str, styles: Sequence[str], scripts: Sequence[str], **values: object) -> str:
    """The policy allows these styles and scripts, and nothing else."""
    style, script = (
        "\n".join((files(__package__) / "assets" / name).read_text("utf-8") for name in names)
        for names in (("page.css", *styles), ("cards.js", "evidence.js", *scripts))
    )
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(policy=policy, style=Markup(style), script=Markup(script), **values)


def _digest(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


def _figures_together(cell: str) -> str:
    """No line break within `0.1 to 0.2`, `3 of 4` or `26 words`."""
    return re.sub(r"(?<=[\d%]) (?=[a-z])|(?<=[\d%] (?:to|of)) ", "\N{NO-BREAK SPACE}", cell)


def _setting(value: object) -> str:
    if value is None or value in ("", (), [], {}):
        return "not set"
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {_setting(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting, value))
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else inert(value),
    )
    environment.globals |= {"charts": charts, "marks": MARKS, "behind": behind}
    environment.filters |= {
        "figures_together": _figures_together,
        "counted": counted,
        "listed": listed,
        "number": charts.number,
        "p_value": p_value,
        "setting": _setting,
        "sentence_case": lambda text: text[:1].upper() + text[1:],
    }
    environment.tests |= {
        "chart": lambda view: isinstance(view, Chart),
        "holding": contains,
        "finite": lambda value: value is not None and isfinite(value),
    }
    return environment
