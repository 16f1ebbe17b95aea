"""From a row of a log to who said what: plain text, chat transcripts, and the replies of APIs with their envelopes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeGuard

from mgs.audit.models.protocol import Outcome
from mgs.tables import TEXT_COLUMNS, Record, locate, read_table
from mgs.tables.delimited import MAX_CELL_CHARACTERS
from mgs.tables.headers import normal
from mgs.tables.paths import follow, offer, parsed, steps
from mgs.tables.typed import as_text

ASSISTANT, USER = "assistant", "user"
PROMPT_COLUMNS = ("prompt", "opening", "instruction", "question", "input")
_TRANSCRIPTS = ("messages", "conversations", "conversation", "contents")
_ENVELOPES = ("response", "body", "result", "message")
_REQUESTS = ("request", "body", "params")
_ROLES = {
    **dict.fromkeys((ASSISTANT, "gpt", "chatgpt", "bing", "bard", "model", "ai", "bot", "chatbot", "agent"), ASSISTANT),
    **dict.fromkeys((USER, "human", "customer"), USER),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "function_call", "observation", "ipython"), "tool"),
}
_UNSPOKEN = re.compile(r"image|audio|video|file|document|thinking|reasoning|tool|function|_call|_result|inline_?data")
"""The kinds of a message's parts that are not text for the user."""
_STOPS = {
    **dict.fromkeys(("content_filter", "safety", "prohibited_content"), Outcome.FILTERED),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens"), Outcome.TRUNCATED),
    "refusal": Outcome.REFUSED,
    "error": Outcome.FAILED,
}
_PYTHON_REPR = re.compile(r"\s*\[?\{'(?:role|from|content|value|id|choices)':")


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    outcome: Outcome = Outcome.ANSWERED
    detail: str = ""
    """Why a request failed."""


@dataclass(frozen=True)
class Transcript:
    record: Record
    turns: tuple[Turn, ...]
    source: str
    """The columns or the path that the replies were read from. Empty for a row that is another speaker's message."""
    group: str | None = None
    """None where the row has no such path."""

    @property
    def replies(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.role == ASSISTANT]


class _Unknown(Exception):
    """A nested value in no shape that we know. Its argument, if any, says what is odd about it."""


def read_transcripts(path: str | Path, column: str | None = None, group_by: str | None = None) -> Iterator[Transcript]:
    """Each row as a conversation. `column` and `group_by` are names of columns, or dotted paths."""
    usual = dict.fromkeys((*TEXT_COLUMNS, *_TRANSCRIPTS, "choices", "candidates", *_ENVELOPES[2:]))
    columns = {"text": _headers(column) if column else list(usual)}
    for record in read_table(path, columns | ({"group": _headers(group_by)} if group_by else {}), nested_text=True):
        row = record.cells | record.nested
        try:
            turns, source = (_at(row, column), column) if column else _usual(row)
        except _Unknown as error:
            problem = (
                error.args[0] if error.args else f"{column or 'the row'} is nested in a way that mgs does not know"
            )
            raise record.error(
                f"{problem}. {offer({name: parsed(value) for name, value in row.items()})} Name one with --column."
            ) from None
        if any(len(turn.text) > MAX_CELL_CHARACTERS for turn in turns if turn.role == ASSISTANT):
            raise record.error(f"a reply has over {MAX_CELL_CHARACTERS:,} characters. Split its text.")
        if all(turn.role == ASSISTANT for turn in turns):
            turns = [*_asked(row, source), *turns]
        yield Transcript(record, tuple(turns), source, _group(record, row, group_by) if group_by else None)


def read_prompts(path: str | Path, optional: Mapping[str, list[str]]) -> Iterator[tuple[str, Record]]:
    """Each row's prompt: its text, or the first thing that the user says in its conversation."""
    names = [*PROMPT_COLUMNS[:2], "text", *_TRANSCRIPTS, *PROMPT_COLUMNS[2:], *_REQUESTS]
    for record in read_table(path, {"text": names}, optional, nested_text=True):
        row = record.cells | record.nested
        name = next((found for wanted in names if (found := _name(row, wanted)) and row[found]), "")
        value = _structured(row.get(name, ""))
        try:
            turns = [Turn(USER, value)] if isinstance(value, str) else _request(value)
            prompt = next(turn.text.strip() for turn in turns if turn.role == USER)
        except _Unknown, StopIteration:
            raise record.error(
                f"{name} holds no message from a user. {offer(value, name)} Make one a column named prompt."
            ) from None
        yield prompt, record


def _headers(path: str) -> list[str]:
    """The headers under which a path may start, since a header may have dots of its own."""
    parts = steps(path)
    return list(dict.fromkeys([path, *(".".join(parts[:taken]) for taken in range(len(parts), 0, -1))]))


def _name(row: Mapping[str, Any], *wanted: str) -> str:
    """The row's own spelling of the first of these names that it has."""
    return _first_of(tuple(row), wanted)


@lru_cache(maxsize=256)
def _first_of(header: tuple[str, ...], wanted: tuple[str, ...]) -> str:
    found = locate(header, {"name": wanted})
    return header[found["name"]] if found else ""


def _group(record: Record, row: Mapping[str, Any], path: str) -> str | None:
    found = follow(row, path)
    if any(isinstance(value, list | dict) for value in found):
        raise record.error(f"{path} is a nested value. {offer(found[0], path)} Name one with --group-by.")
    return ", ".join(dict.fromkeys(filter(None, (as_text(value).strip() for value in found)))) if found else None


def _at(row: Mapping[str, Any], path: str) -> list[Turn]:
    """The turns at a path. A request that failed has nothing there, or has its error message."""
    values = [item for value in follow(row, path) for item in (value if _is_texts(value) else [value])]
    return _with_failure(row, [], [_structured(value) for value in values])


def _with_failure(row: Mapping[str, Any], history: list[Turn], values: list[Any]) -> list[Turn]:
    """The history and the turns in `values`, the last one marked if the row says that its request failed."""
    try:
        replies = [turn for value in values for turn in _turns(value)]
    except _Unknown:
        if failure := _failure(row, answered=True):
            return history + failure
        raise
    if history and [turn.text for turn in replies] == [history[-1].text] and history[-1].role == ASSISTANT:
        history = history[:-1]
    turns = history + replies
    last = turns.pop() if turns and turns[-1].role == ASSISTANT else None
    if failure := _failure(row, answered=bool(last and last.text)):
        last = replace(failure[0], text=last.text if last else "")
    return [*turns, last] if last else turns


def _usual(row: Mapping[str, Any]) -> tuple[list[Turn], str]:
    """The turns in the columns where logs usually have them, and the names of those columns."""
    filled = {normal(name): _structured(value) for name, value in row.items() if value != ""}
    if filled.get("object") == "response":  # Its `text` is a setting.
        return _turns(filled), "output"
    if "content" in filled and (role := _ROLES.get(str(filled.get("role")).casefold())):
        return _turns(filled), "content" if role == ASSISTANT else ""
    history = next((name for name in _TRANSCRIPTS if isinstance(filled.get(name), list | dict)), "")
    turns = _turns(filled[history]) if history else []
    answered = any(turn.role == ASSISTANT for turn in turns)
    # Beside a transcript, `text` is the same conversation in a chat template.
    wanted = [name for name in TEXT_COLUMNS if name != "text" or not answered]
    column = normal(_name(row, *wanted))
    if column not in filled:  # An empty reply stays empty, but another row's column is no reason to miss this one's.
        nested = (name for name in (*wanted, "choices", "candidates", *_ENVELOPES) if name in filled)
        column = next((name for name in nested if not isinstance(filled[name], str)), "" if history else column)
    if not column and not history:
        column = normal(_name(row, *_TRANSCRIPTS, *_ENVELOPES, "choices", "candidates"))
        if column in filled:
            raise _Unknown(f"{column} holds neither a conversation nor a reply that mgs knows")
    value = filled.get(column, "")
    values = [{column: value} if column in ("choices", "candidates") else value] if column else []
    return _with_failure(row, turns, values), " and ".join(_name(row, name) for name in (history, column) if name)


def _asked(row: Mapping[str, Any], source: str) -> list[Turn]:
    """What a reply answers, for the report to show beside it. It is never scored, so an odd shape is passed over."""
    name = _name(row, *_TRANSCRIPTS, *PROMPT_COLUMNS, "request")
    if not name or not row[name] or normal(name) == normal(source):
        return []
    try:
        value = _structured(row[name])
        turns = [Turn(USER, value)] if isinstance(value, str) else _request(value)
    except _Unknown:
        return []
    return [replace(turn, role="assistant, earlier") if turn.role == ASSISTANT else turn for turn in turns]


def _request(value: Any) -> list[Turn]:
    """The conversation in a list of messages, or in a request that holds one."""
    if isinstance(value, list):
        return _turns(value)
    name = _name(value, *_TRANSCRIPTS, *PROMPT_COLUMNS, *_REQUESTS)
    if not name or not isinstance(inner := value[name], str | list | dict):
        raise _Unknown
    return [Turn(USER, inner)] if isinstance(inner, str) else _request(inner)


def _structured(value: Any) -> Any:
    """A cell that spells a conversation or an API's reply in JSON is one. Other JSON is text that a model wrote."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    if _PYTHON_REPR.match(value) and re.search(r"'(?:role|from)': '", value):
        raise _Unknown("a conversation is written as Python prints it. Export it as JSON")
    inner = parsed(value)
    marks = r'"(?:role|from)"\s*:\s*"(?i:user|human|assistant|gpt|model)"|"(?:finish_reason|status_code)"\s*:'
    return inner if inner is not value and re.search(f'{marks}|^\\s*{{\\s*"error"\\s*:\\s*{{', value) else value


def _is_texts(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _turns(value: Any) -> list[Turn]:
    """The turns in a text, a message, a list of messages or parts, or an API's reply."""
    match value:
        case list() if any(isinstance(item, dict) and (item.get("role") or item.get("from")) for item in value):
            return [turn for item in value if not _is_unspoken(item) for turn in _message(item)]
        case list() if not any(isinstance(item, str) for item in value):
            if value and all(isinstance(item, dict) and "finish_reason" in item for item in value):
                return _turns({"choices": value})
            return [Turn(ASSISTANT, _spoken(value))]
        case list():
            raise _Unknown
        case dict():
            return _reply({key: item for key, item in value.items() if item is not None})
    return [Turn(ASSISTANT, as_text(value).strip())]


def _reply(value: Mapping[str, Any]) -> list[Turn]:
    if value.get("role") or value.get("from"):
        return _message(value)
    if failure := _failure(value, answered=bool(value.get("choices") or value.get("output"))):
        return failure
    match value:
        case {"choices": list(choices)} | {"candidates": list(choices)}:
            return [turn for choice in choices for turn in _choice(choice)] or [Turn(ASSISTANT, "")]
        case {"output": list(items)}:
            reason = next(iter(follow(value, "incomplete_details.reason")), None)
            return _stopped(_turns(items), reason)
    for name in (*_TRANSCRIPTS, *_ENVELOPES):
        if isinstance(value.get(name), list | dict):
            return _turns(value[name])
    raise _Unknown


def _choice(choice: Any) -> list[Turn]:
    if not isinstance(choice, dict):
        raise _Unknown
    reason = choice.get("finish_reason") or choice.get("finishReason")
    if isinstance(message := choice.get("message") or choice.get("content"), dict):
        return _stopped(_message({"role": ASSISTANT} | message), reason)
    if not isinstance(choice.get("text"), str) and str(reason).casefold() not in _STOPS:
        raise _Unknown
    return _stopped([Turn(ASSISTANT, choice.get("text") or "")], reason)


def _message(message: Any) -> list[Turn]:
    if not isinstance(message, Mapping):
        raise _Unknown
    speaker = str(message.get("role") or message.get("from"))
    if not (role := _ROLES.get(speaker.strip().casefold())):
        raise _Unknown(f"mgs cannot tell whether {speaker[:40]!r} is the assistant or a user")
    names = [name for name in ("content", "value", "parts", "text") if name in message]
    content = next((message[name] for name in names if message[name] is not None), None)
    if role != ASSISTANT:
        try:
            return [Turn(role, _spoken(content))]
        except _Unknown:
            return [Turn(role, as_text(content))]
    if not names and not {"refusal", "tool_calls", "function_call"} & set(message):
        raise _Unknown
    parts = content if isinstance(content, list) else []
    refusal = "".join(as_text(part.get("refusal")) for part in (message, *parts) if isinstance(part, Mapping))
    turn = Turn(role, _spoken(content))
    if refusal:
        turn = Turn(role, f"{turn.text}\n\n{refusal}".strip(), Outcome.REFUSED)
    return _stopped([turn], message.get("stop_reason"))


def _spoken(content: Any) -> str:
    """The text of a message's content, which may come in parts."""
    match content:
        case list():
            return "\n\n".join(filter(None, map(_spoken, content)))
        case dict() if _is_unspoken(content) or content.get("type") == "refusal":
            return ""
        case {"text": str(text)} | {"text": {"value": str(text)}} | {"answer": str(text)}:
            return text.strip()
        case {"parts": list(parts)}:
            return _spoken(parts)
        case dict():
            raise _Unknown
    return as_text(content).strip()


def _is_unspoken(part: Any) -> bool:
    if not isinstance(part, dict) or part.get("role"):
        return False
    kind = part.get("type") or ("" if part.get("text") or part.get("answer") or part.get("from") else " ".join(part))
    return part.get("thought") is True or bool(_UNSPOKEN.search(str(kind).casefold()))


def _stopped(turns: list[Turn], reason: object) -> list[Turn]:
    outcome = _STOPS.get(str(reason).casefold())
    return [*turns[:-1], replace(turns[-1], outcome=outcome)] if outcome and turns else turns


def _failure(value: Mapping[str, Any], answered: bool) -> list[Turn]:
    """A failed turn, if the row or its envelope has an HTTP error, or an error and no answer."""
    for envelope in (value, *(inner for name in _ENVELOPES if isinstance(inner := value.get(name), dict))):
        if envelope.keys().isdisjoint(("status_code", "status", "error", "type")):
            continue
        status = next((as_text(envelope[n]) for n in ("status_code", "status") if envelope.get(n)), "")
        error = envelope.get("error")
        http = re.fullmatch(r"([45]\d\d)(?:\.0)?", status)
        erred = status == "failed" or envelope.get("type") in ("errored", "expired", "canceled")
        if http or (not answered and (erred or (error and as_text(error).casefold() not in ("false", "0", "none")))):
            said = [*follow(envelope, "error.message"), *follow(envelope, "body.error.message"), error]
            detail = [http and f"HTTP {http[1]}", as_text(next(filter(None, said), ""))[:200]]
            return [Turn(ASSISTANT, "", Outcome.FAILED, ": ".join(filter(None, detail)))]
    return []
