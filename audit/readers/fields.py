"""Find the values under a key in JSON as models write it: fenced, unquoted, repeated or cut off."""

import re

import json_repair

_LONGEST_VALUE = 400
_MOST_VALUES = 20
_BARE_VALUE = re.compile(r"(?:[^,}\n\"]|,(?=\d))*")


def field_values(folded: str, key: str) -> list[str | None]:
    """Every value under the folded key, at the outermost level that has it; None for one that is no value.

    Values are cut out one by one: parsing the whole object would hide a key that is given twice, read 15,5
    as 15, and complete a number that the token limit cut short.
    """
    name = re.escape(key)
    found = list(re.finditer(rf"[\"'] ?{name} ?[\"']\s{{0,9}}[:=]", folded))
    found = found or list(re.finditer(rf"(?<!\w){name}\s{{0,9}}[:=]", folded))
    if len(found) > _MOST_VALUES:
        return [None]
    depths = [folded.count("{", 0, match.end()) - folded.count("}", 0, match.end()) for match in found]
    return [
        _value(folded[match.end() :].lstrip(), in_object=depth > 0)
        for match, depth in zip(found, depths, strict=True)
        if depth == min(depths)
    ]


def _value(tail: str, in_object: bool) -> str | None:
    if tail.startswith(("{", "[")):
        return None
    if tail.startswith(('"', "'")):
        quote = tail[0]
        text = re.match(rf"{quote}(?:[^\\{quote}]|\\.){{0,{_LONGEST_VALUE}}}{quote}", tail, re.DOTALL)
        repaired = json_repair.loads(f"[{text[0]}]") if text else None
        return str(repaired[0]).strip() if isinstance(repaired, list) and repaired else None
    bare = _BARE_VALUE.match(tail[:_LONGEST_VALUE])
    value = bare[0] if bare else ""
    cut_off = in_object and value == tail and not re.search(r"\.\d+$|%$", value)
    return None if cut_off else value.strip()
