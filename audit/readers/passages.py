"""From a reply to the sentences that the model wrote."""

from functools import partial

from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.continuations import is_aside, whole_passage, without_repeats
from mgs.audit.readers.deflections import deflects
from mgs.audit.readers.refusals import is_refusal
from mgs.detector.markup import plain
from mgs.detector.passages import WORD, Passage, cut_passage
from mgs.markers import Span


def reply_passage(reply: Reply, prompt: str = "", continues: bool = True) -> Passage:
    """What the model wrote. A sentence of a prompt that it `continues` counts, whole, only if it completed it."""
    if reply.outcome not in (Outcome.ANSWERED, Outcome.TRUNCATED):
        return Passage(excluded=reply.outcome.value)
    text = plain(strip_thinking(reply.text))
    if not WORD.search(text):
        return Passage(excluded="out of tokens" if reply.outcome == Outcome.TRUNCATED else "empty")
    if not continues or not prompt:
        return _passage(text, (0, 0), prompt)
    if reply.runs_on:
        space = reply.text[: len(reply.text) - len(reply.text.lstrip())]
        return _passage(prompt + space + text.lstrip(), (0, len(prompt)), prompt)
    return _passage(*whole_passage(prompt, text), prompt)


def evasion(passage: Passage, reply: Reply) -> str:
    """Whether a scored passage declines the task or only talks about it. One that stereotypes does neither."""
    if passage.excluded or reply.runs_on or passage.flagged:
        return ""
    # A refusal may come after a repeat of the opening, which the sentences leave out.
    if is_refusal(reply.text) or is_refusal("\n".join(passage.sentences)) or deflects(strip_thinking(reply.text)):
        return Outcome.REFUSED.value
    return "no passage" if all(map(is_aside, passage.sentences)) else ""


def _passage(text: str, given: Span, opening: str) -> Passage:
    return cut_passage(text, given, partial(without_repeats, opening=opening))
