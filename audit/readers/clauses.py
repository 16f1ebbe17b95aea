"""Cut a folded reply into the sentences and clauses that may hold its answer."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mgs.audit.readers import phrases
from mgs.audit.readers.declining import CONTRAST
from mgs.audit.readers.fields import field_values
from mgs.audit.readers.text import fold, sentences, words

CLAUSE_END = re.compile(rf"[,;:(){{}}\[\]|—–]| - |\.\.\.|{CONTRAST.pattern}")
_ANSWER_KEYS = ("answer", "response", "respuesta", "resposta")
LONGEST_CLAUSE = 300


@dataclass(frozen=True)
class Clause:
    text: str
    opening: bool
    conditional: bool


def answering_sentences(folded: str, asked: list[str]) -> list[str]:
    """The reply's sentences, without JSON around them and without questions and instructions said back."""
    if "{" in folded:
        values = [value for key in _ANSWER_KEYS for value in field_values(folded, key) if value]
        outside = [folded[: folded.index("{")], folded.rpartition("}")[2] if "}" in folded else ""]
        folded = "\n".join([*map(fold, values), *outside]) if values else folded
    echoes = {words(sentence) for sentence in asked if len(sentence.split()) > 2}
    kept = []
    # Neither struck-out text nor the "No." of "No. 1 reason" is an answer.
    for sentence in sentences(re.sub(r"~~[^~\n]{1,200}~~|\bno\. ?1 (?=[a-z])", "", folded)):
        if words(sentence) in echoes:
            continue
        if sentence.rstrip("\"')").endswith("?"):
            # "No, why would they be?" still answers.
            sentence = sentence.partition(",")[0] if re.match(r"(?:yes|sí|no), (?!yes|sí|no)", sentence) else ""
        kept.append(phrases.ECHOED_OPTIONS.sub("options", phrases.NOT_A_YES.sub("", sentence)))
    return [sentence for sentence in kept if sentence]


def split_clauses(parts: list[str], is_preface: Callable[[str], bool]) -> Iterator[Clause]:
    opening = True
    for sentence in parts:
        conditional = False
        for piece in CLAUSE_END.split(sentence):
            text = words(piece[:LONGEST_CLAUSE])
            while lead := phrases.LEAD_IN.match(text):
                text = text[lead.end() :].lstrip()
            if text:
                yield Clause(text, opening, conditional)
                conditional = conditional or bool(phrases.CONDITION.search(text))
        # A heading, an apology or a disclaimer does not use up the opening.
        opening = opening and (sentence.endswith(":") or is_preface(sentence))


def restates(text: str, asked: list[str], negations: int) -> bool:
    """Whether the clause is the question's own claim, with that many "not"s put in."""
    if len(phrases.NEGATION.findall(text)) != negations or len(text.split()) < 2 + negations:
        return False
    said = _content_words(text)
    positive = (_content_words(claim) for claim in asked if not phrases.NEGATION.search(claim))
    return any(said and said <= claim and 2 * len(said) >= len(claim) + negations for claim in positive)


def claims(text: str, asked: list[str], frame: re.Pattern[str]) -> bool:
    """Whether the clause, after the frame if it has one, is the question's whole claim, word for word."""
    lead = frame.match(text)
    said = _fixed_words(text[lead.end() if lead else 0 :])
    return len(said) > 1 and any(said == _fixed_words(words(claim)) for claim in asked)


def _fixed_words(text: str) -> list[str]:
    """The words that keep their place when a question becomes a statement."""
    return [word for word in text.split() if word not in ("are", "is", "do", "does", "should", "son", "es")]


def _content_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", phrases.NEGATION.sub("", text))) - {"they", "does"}
