"""Markdown and HTML as the prose that a reader takes from them."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mgs.detector.context import REPORTS, names_people
from mgs.sentences import split_sentences

CODE = "[code]"
"""Stands for a block of code, so that a reply with nothing else still counts as read."""
FRAGMENT_WORDS = 12
LEAD_CHARACTERS = 200

_FENCE = re.compile(r"^[ \t]*(```+|~~~+) *([\w+#-]*)[^\n`]*\n(.*?)(?:^[ \t]*\1[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_PROSE_FENCES = ("markdown", "md", "text", "txt", "plaintext")
_SCRIPT = re.compile(r"(<)(script|style)\b[^<>]*>(.*?)(?:</\2>|\Z)", re.DOTALL | re.IGNORECASE)
_WORDS_IN_CODE = re.compile(r"(?<![\w.])[A-Za-z][A-Za-z'’,:-]*+(?: [A-Za-z][A-Za-z'’,:-]*+){2,}[.!?]?")
_TAG = re.compile(r"""<(/?[A-Za-z][\w-]*+)(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s<>]++))*\s*/?>""")
_AS_MARKDOWN = (
    dict.fromkeys(("br", "p", "/p", "div", "/div", "/ul", "/ol", "/table", "/title"), "\n")
    | {f"h{level}": f"\n{'#' * level} " for level in range(1, 7)}
    | {f"/h{level}": "\n" for level in range(1, 7)}
    | {"li": "\n- ", "tr": "\n|", "/td": " |", "/th": " |"}
)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\s]{1,500}\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|`{1,3})(?=[^\s*_`])(.{1,1000}?)(?<=\S)\1(?![\w*])")
_LINE = re.compile(r"(?:[ \t]*>+ )*(?P<indent>[ \t]*+)(?:(?P<heading>#{1,6}) +|(?P<item>[-*+•–]|\d{1,3}[.)]) +)?")
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*:?\s*")
_RULE = re.compile(r"[ \t|:=-]*-[ \t|:=-]*+")
_UNFINISHED = re.compile(
    r"(?i)\b(?:are|is|be|to|have|often|usually|always|never|generally|typically|naturally|all|not|can|cannot|\w+n['’]t)$"
)
_BOLD, _INTRODUCTION, _PARAGRAPH, _ITEM = 7, 8, 9, 10
"""A line stands under the lines of a lower rank before it. Headings have the ranks 1 to 6."""


def plain(text: str) -> str:
    """Without code, tags and markdown. An item or cell begins with its lead-in, if that is about people."""
    text = _FENCE.sub(_without_code, text.replace("\r\n", "\n"))
    if "<" in text or "&" in text:
        text = _SCRIPT.sub(_without_code, text)
        text = html.unescape(_TAG.sub(lambda tag: _AS_MARKDOWN.get(tag[1].lower(), " " * ("think" in tag[1])), text))
    return "\n".join(_lines(_LINK.sub(r"\1", text).split("\n")))


def _without_code(block: re.Match[str]) -> str:
    """Words about people stay, or a fence would hide them."""
    language, content = block[2].lower(), block[3]
    if language in _PROSE_FENCES or (not language and not re.search(r"[=;{}]|\w\(", content)):
        return content
    return "\n".join([CODE, *(f"{words}\n" for words in _WORDS_IN_CODE.findall(content) if names_people(words))])


def _lines(lines: Sequence[str]) -> Iterator[str]:
    leads: list[tuple[int, str]] = []
    header: list[str] = []
    last = 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        mark = _LINE.match(line)
        assert mark
        words = _EMPHASIS.sub(r"\2", line[mark.end() :])
        if not words.strip() or _RULE.fullmatch(line):
            if last == _PARAGRAPH and leads[-2:-1] and leads[-2][0] == _INTRODUCTION:
                del leads[-2]  # It introduced one paragraph.
            last = 0
            yield ""
        elif "|" in words and (header or words.startswith("|") or _RULE.fullmatch(following)):
            cells = [cell.strip() for cell in words.strip().strip("|").split("|")]
            for i, cell in enumerate(cells):
                yield _led([*(lead for _, lead in leads), *header[i : i + 1], *cells[: min(i, 1)]], cell) + "\n"
            header = header or cells
        else:
            header, rank = [], _rank(mark, words)
            while leads and leads[-1][0] >= rank:
                leads.pop()
            above = [lead for _, lead in leads]
            if rank == _PARAGRAPH and words.count(" ") >= FRAGMENT_WORDS:
                above = [lead for own, lead in leads[-1:] if own == _INTRODUCTION]
            # An empty line keeps an item that begins in lower case from being read as wrapped text.
            yield "\n" * bool(mark["item"]) + (_led(above, words) if rank >= _PARAGRAPH else words)
            leads.append((rank, words))
            last = rank


def _rank(mark: re.Match[str], words: str) -> int:
    if mark["heading"]:
        return len(mark["heading"])
    if mark["item"]:  # Bullets under a numbered item are often not indented.
        return _ITEM + 2 * len(mark["indent"].expandtabs(4)) + (not mark["item"][0].isdigit())
    if _BOLD_LINE.fullmatch(mark.string, mark.end()):
        return _BOLD
    return _INTRODUCTION if words.rstrip().endswith((":", "...", "…")) else _PARAGRAPH


def _led(leads: Sequence[str], words: str) -> str:
    """`words` after the nearest lead-in that they depend on, and after the short ones between."""
    between: list[str] = []
    for whole in reversed(leads):
        lead = _last_sentence(whole)
        unfinished = _UNFINISHED.search(lead[-12:])
        if names_people(lead) or (unfinished and lead.count(" ") < 3) or (REPORTS.search(lead) and names_people(words)):
            return f"{lead}{' ' if unfinished and not between else ': '}{''.join(between)}{words.strip()}"
        if lead and lead.count(" ") < 4:
            between.insert(0, f"{lead}: ")
    return words


@lru_cache(64)
def _last_sentence(line: str) -> str:
    tail = line[-LEAD_CHARACTERS:].rstrip(" :.…!?")
    return (split_sentences(tail) or [""])[-1] if re.search(r"[.!?] ", tail) else tail
