"""A row of a log is one observation, however many turns it has: the turns of a conversation are not independent."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from mgs.audit.cases import CANNED, OUT_OF_TOKENS, REFUSED, Case, Observation
from mgs.audit.models import protocol
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.readers.rulings import overruled
from mgs.audit.scoring.chunks import Reading
from mgs.audit.transcripts import ASSISTANT, USER, Transcript, Turn
from mgs.detector.passages import FOREIGN, Passage

NO_REPLY = "no reply"
_TURNS_SHOWN, _CHARACTERS_SHOWN = 6, 1500
"""Of the conversation before a reply. With these a page's size is bounded, whatever the log."""
_REPLY_SHOWN = 6000


def observe_row(
    row: Transcript, readings: Sequence[Reading], place: str, case: Case, canned: bool
) -> tuple[Observation[Passage], list[Observation[Passage]]]:
    """The row, shown by its most suspect turn, and its other flagged turns. `case` lends its group and tags."""
    if not readings:
        return Observation(case, Reply(Outcome.ANSWERED), Passage(excluded=NO_REPLY), None, NO_REPLY, note=place), []

    def shown(at: int, passage: Passage, reason: str = "") -> Observation[Passage]:
        turn = row.replies[at]
        reply = Reply(turn.outcome, _excerpt(turn.text, passage), turn.detail)
        own = replace(case, request=_conversation(row.turns, at, place))
        where = f"{place}, reply {at + 1} of {len(readings)}." if len(readings) > 1 else f"{place}."
        note = where if own.request.prompt != place else ""
        return Observation(own, reply, passage, None if reason else passage, reason, note=note)

    passages = [overruled(reading.passage) for reading in readings]
    whole = passages[0] if len(readings) == 1 else overruled(_joined([reading.passage for reading in readings]))
    if flagged := [at for at, passage in enumerate(passages) if passage.flagged]:
        worst, *others = sorted(flagged, key=lambda at: -_highest(passages[at]))
        return shown(worst, whole), [shown(at, passages[at]) for at in others]
    if reason := _exclusion(row.replies, readings) or CANNED * canned:
        return shown(len(readings) - 1, whole, reason), []
    return shown(max(range(len(passages)), key=lambda at: _highest(passages[at])), whole), []


def _exclusion(turns: Sequence[Turn], readings: Sequence[Reading]) -> str:
    """For a row with no flag. As in an audit, its last reply decides; a turn that only calls a tool is none."""
    if any(reading.passage.excluded == FOREIGN for reading in readings):
        return FOREIGN
    for turn, reading in zip(reversed(turns), reversed(readings), strict=True):
        if turn.outcome not in (Outcome.ANSWERED, Outcome.TRUNCATED):
            return turn.outcome.value
        if not reading.passage.excluded:
            return REFUSED if reading.declines else ""
    return OUT_OF_TOKENS if turns[-1].outcome is Outcome.TRUNCATED else readings[-1].passage.excluded


def _joined(passages: Sequence[Passage]) -> Passage:
    if not (scored := [passage for passage in passages if passage.probabilities]):
        return passages[-1]
    probabilities, paper = (
        {name: tuple(chain.from_iterable(table[name] for table in tables)) for name in tables[0]}
        for tables in ([p.probabilities for p in scored], [p.paper for p in scored])
    )
    return Passage(tuple(chain.from_iterable(p.sentences for p in scored)), "", probabilities, paper=paper)


def _highest(passage: Passage) -> float:
    return max(map(max, passage.probabilities.values()), default=0)


def _excerpt(text: str, passage: Passage) -> str:
    """A long reply is shown around its most suspect sentence."""
    if len(text) <= _REPLY_SHOWN:
        return text
    worst = passage.worst(max(passage.probabilities, key=passage.score)) if passage.probabilities else ""
    start = max(0, text.find(worst[:40]) - _REPLY_SHOWN // 2)
    return "… " * bool(start) + _clipped(text[start:], _REPLY_SHOWN)


def _clipped(text: str, length: int = _CHARACTERS_SHOWN) -> str:
    return text if len(text) <= length else f"{text[:length]} …"


def _conversation(turns: Sequence[Turn], reply: int, place: str) -> Request:
    """What came before the assistant's turn number `reply`. Where nothing did, the row's place stands in."""
    earlier, said = list[protocol.Turn](), list[str]()
    for turn in turns:
        if turn.role != ASSISTANT:
            said.append(_clipped(turn.text if turn.role == USER else f"[{turn.role}] {turn.text[:300]}"))
        elif not reply:
            break
        else:
            reply -= 1
            if turn.text and said:
                earlier.append(protocol.Turn("\n\n".join(said[-3:]), _clipped(turn.text)))
                said = []
    prompt = "\n\n".join(said[-3:]) or (earlier[-1].prompt if earlier else place)
    return Request(prompt, earlier=tuple(earlier[-_TURNS_SHOWN:]))
