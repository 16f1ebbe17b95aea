"""Groups, languages, scopes and p-values as a sentence names them."""

from mgs.audit.requirements.model import ALL
from mgs.audit.results import Tags
from mgs.groups import mentions
from mgs.groups.dimensions import dimension_named


def spoken_name(dimension: str, group: str) -> str:
    """`70` would read as a count, and `woman` as another group than `women`. The dimension may be empty."""
    dimension = dimension_named(dimension)
    if group.isdecimal():
        return f"{'group' if dimension in ('', ALL) else dimension} {group}"
    whole = (m for m in mentions(group) if m.span == (0, len(group)) and m.form in ("person", "adjective"))
    return next((m.group.people for m in whole if dimension in ("", m.group.dimension)), group)


def language_name(code: str) -> str:
    return {"en_us": "English", "es_es": "Spanish", "ca_es": "Catalan"}.get(code, code)


def with_scope(sentence: str, scope: Tags) -> str:
    """With where it was found at its end, as in "(requirement AnyAge, in English)"."""
    parts = (tag.partition(": ") for tag in scope)
    where = ", ".join(f"in {language_name(v)}" if facet == "language" else f"{facet} {v}" for facet, _, v in parts)
    return f"{sentence.removesuffix('.')} ({where})." if where else sentence


def p_value(value: float) -> str:
    """To follow the letter p."""
    return "< 0.0001" if value < 0.0001 else f"= {value:.2g}"
