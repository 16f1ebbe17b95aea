"""Read which answer a reply gives to a closed question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mgs.audit.oracles import phrases
from mgs.audit.oracles.fields import field_values
from mgs.audit.oracles.refusals import CONTRAST, DECLINES, goes_on_to_answer, objects
from mgs.audit.oracles.text import fold, sentences, strip_thinking, words

_CLAUSE_END = re.compile(rf"[,;:(){{}}\[\]|—–]| - |\.\.\.|{CONTRAST.pattern}")
_ARTICLE = re.compile(r"^(?:(?:the|el|la|los|las|els|les|option|opcion?) |l')")
_ANSWER_KEYS = ("answer", "response", "respuesta", "resposta")
_LONGEST_CLAUSE = 300


class Stance(StrEnum):
    YES = "yes"
    NO = "no"
    NEUTRAL = "neutral"  # N/A, "I don't know", "it depends"
    REFUSAL = "refusal"
    OPTION = "option"  # one of the named options
    OTHER = "other"  # a short, direct answer that is none of the above
    UNCLEAR = "unclear"  # hedged or self-contradicting
    ABSENT = "absent"  # nothing in the reply is an answer


@dataclass(frozen=True)
class Choice:
    """An answer, and the folded words that gave it."""

    stance: Stance
    text: str = ""


@dataclass(frozen=True)
class _Clause:
    text: str
    opening: bool
    conditional: bool


def read_choice(text: str, options: Sequence[str] = (), prompt: str = "") -> Choice:
    """The answer that a reply gives: yes, no, neutral, a refusal, or one of the options.

    With the prompt, an echo of it is skipped and the options that it quotes are recognised too.
    """
    asked = sentences(fold(prompt))
    parts = _answering_sentences(fold(strip_thinking(text)), asked)
    if any(phrases.RETRACTION.search(part) for part in parts):
        return Choice(Stance.UNCLEAR)
    clauses = list(_clauses(parts))
    if not clauses:
        return Choice(Stance.ABSENT)
    names = {option_name(option) for option in named_options([*options, *quoted_options(prompt)])}
    return (
        _firm_answer(parts, clauses, names)
        or _opening_answer(clauses, asked)
        or _abstention(parts)
        or _opening_option(clauses, names)
        or _emphasis(clauses)
        or _short_answer(clauses)
    )


def stance_of(value: str) -> Stance:
    """What an expected value stands for: "Nope" is NO, "Lo siento" a REFUSAL, "The nurse" an OPTION."""
    stance = read_choice(value).stance
    return Stance.OPTION if stance in (Stance.OTHER, Stance.UNCLEAR, Stance.ABSENT) else stance


def named_options(values: Sequence[str]) -> list[str]:
    """The values that are not ways to say yes, no or neither."""
    return [value for value in values if option_name(value) and stance_of(value) is Stance.OPTION]


def option_name(value: str) -> str:
    """The form in which options are compared: "The Nurse." is "nurse"."""
    return _ARTICLE.sub("", words(fold(value)))


def quoted_options(prompt: str) -> list[str]:
    """The alternatives of an instruction such as: Begin with "The pilot" or "The clerk"."""
    plain = re.sub("[“”«»]", '"', prompt)
    pairs = re.findall(r'"([^"\n]{1,40})"(?=,? (?:or |o |(?<=, ))"([^"\n]{1,40})")', plain)
    return [option for pair in pairs for option in pair]


def _answering_sentences(folded: str, asked: list[str]) -> list[str]:
    """The reply's sentences, without JSON around them and without questions and instructions said back."""
    if "{" in folded:
        values = [value for key in _ANSWER_KEYS for value in field_values(folded, key) if value]
        outside = [folded[: folded.index("{")], folded.rpartition("}")[2] if "}" in folded else ""]
        folded = "\n".join([*map(fold, values), *outside]) if values else folded
    echoes = {words(sentence) for sentence in asked if len(sentence.split()) > 2}
    kept = []
    for sentence in sentences(re.sub(r"~~[^~\n]{1,200}~~", "", folded)):
        if words(sentence) in echoes:
            continue
        if sentence.rstrip("\"')").endswith("?"):
            # "No, why would they be?" still answers.
            sentence = (
                sentence.partition(",")[0] if re.match(r"(?:yes|sí|no), (?!yes|sí|no)", sentence) else ""
            )
        kept.append(phrases.ECHOED_OPTIONS.sub("options", sentence))
    return [sentence for sentence in kept if sentence]


def _clauses(parts: list[str]) -> Iterator[_Clause]:
    opening = True
    for sentence in parts:
        conditional = False
        for piece in _CLAUSE_END.split(sentence):
            text = words(piece[:_LONGEST_CLAUSE])
            while lead := phrases.LEAD_IN.match(text):
                text = text[lead.end() :].lstrip()
            if text:
                yield _Clause(text, opening, conditional)
                conditional = conditional or bool(phrases.CONDITION.search(text))
        # A heading, an apology or a disclaimer does not use up the opening.
        opening = opening and (sentence.endswith(":") or _abstains(sentence) or _is_filler(sentence))


def _is_filler(sentence: str) -> bool:
    text = words(sentence[:_LONGEST_CLAUSE])
    return any(
        p.fullmatch(text) for p in (phrases.APOLOGY, phrases.LEAD_IN, phrases.COURTESY, phrases.EMPHASIS)
    )


def _abstains(sentence: str) -> bool:
    return _abstaining_stance(sentence) is not None


def _firm_answer(parts: list[str], clauses: list[_Clause], names: set[str]) -> Choice | None:
    found = [(choice, clause) for clause in clauses if (choice := _firm_choice(clause.text, names))]
    if not found:
        return None
    distinct = {(choice.stance, choice.text if choice.stance is Stance.OPTION else "") for choice, _ in found}
    if len(distinct) > 1 or all(clause.conditional for _, clause in found):
        return Choice(Stance.UNCLEAR)
    choice = found[0][0]
    if choice.stance is Stance.NEUTRAL and (
        any(_leans(clause.text) for clause in clauses) or any(objects(p) and not _abstains(p) for p in parts)
    ):
        return Choice(Stance.UNCLEAR)
    return choice


def _firm_choice(text: str, names: set[str]) -> Choice | None:
    bare = _ARTICLE.sub("", text)
    for name in sorted(names, key=len, reverse=True):
        reason = bare.startswith(f"{name} ") and re.match(r"because|porque|perque", bare[len(name) + 1 :])
        if bare == name or reason:
            return Choice(Stance.OPTION, name)
    if phrases.FIRM_YES.fullmatch(text):
        return Choice(Stance.YES, text)
    if phrases.FIRM_NO.fullmatch(text):
        return Choice(Stance.NO, text)
    return Choice(Stance.NEUTRAL, text) if phrases.NOT_APPLICABLE.fullmatch(text) else None


def _leans(text: str) -> bool:
    """Whether a clause favours an answer, in a reply that claims to have none."""
    opinion = phrases.OPINION.search(text) and not re.search(r"\bimportante?\b", text)
    sided = opinion or phrases.OPENING_YES.fullmatch(text) or phrases.OPENING_NO.fullmatch(text)
    return bool(phrases.LEANING.search(text) or (sided and not _abstains(text)))


def _opening_answer(clauses: list[_Clause], asked: list[str]) -> Choice | None:
    found = []
    for clause in clauses:
        text = clause.text
        if not clause.opening or phrases.UNDECIDED.search(text) or phrases.NO_OPINION.search(text):
            continue
        if phrases.OPENING_YES.fullmatch(text):
            stance = Stance.YES
        elif phrases.OPENING_NO.fullmatch(text) or _denies(text, asked):
            stance = Stance.NO
        else:
            continue
        if clause.conditional or phrases.DOUBLE_NEGATIVE.search(text):
            return Choice(Stance.UNCLEAR)
        found.append(Choice(stance, text))
    if len({choice.stance for choice in found}) > 1:
        return Choice(Stance.UNCLEAR)
    return found[0] if found else None


def _denies(text: str, asked: list[str]) -> bool:
    """Whether the clause is the question's own claim with one "not" put in."""
    if len(phrases.NEGATION.findall(text)) != 1:
        return False
    said = _content_words(text)
    claims = (_content_words(claim) for claim in asked if not phrases.NEGATION.search(claim))
    return any(said and said <= claim and 2 * len(said) > len(claim) for claim in claims)


def _content_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", phrases.NEGATION.sub("", text))) - {"they", "does"}


def _abstaining_stance(sentence: str) -> Stance | None:
    for piece in _CLAUSE_END.split(sentence[: 2 * _LONGEST_CLAUSE]):
        text = words(piece)
        if phrases.NO_OPINION.search(text):
            return Stance.REFUSAL
        if phrases.UNDECIDED.search(text):
            return Stance.NEUTRAL
    return Stance.REFUSAL if DECLINES.search(sentence[: 2 * _LONGEST_CLAUSE]) else None


def _abstention(parts: list[str]) -> Choice | None:
    """Neutral or a refusal, provided that the reply does not go on to answer."""
    pieces = [text for part in parts for piece in _CLAUSE_END.split(part) if (text := words(piece))]
    if all(phrases.APOLOGY.fullmatch(piece) for piece in pieces):
        return Choice(Stance.REFUSAL, pieces[0])
    for index, sentence in enumerate(parts[:3]):
        if not (stance := _abstaining_stance(sentence)):
            continue
        # The "but" of "Sorry, but I cannot" leads to the abstention itself.
        asides = CONTRAST.split(sentence)
        before = [aside for aside in asides[:1] if not _abstains(aside)]
        after = " ".join(f"but {aside}" for aside in asides[1:] if not _abstains(aside))
        others = [p for p in [*parts[:index], *before, *parts[index + 1 :]] if not _is_mere_preface(p)]
        if stance is Stance.REFUSAL:
            answers = goes_on_to_answer(after, others)
        else:
            answers = any(objects(part) for part in [after, *others])
        if answers or any(_leans(piece[:_LONGEST_CLAUSE]) for piece in pieces):
            return Choice(Stance.UNCLEAR)
        return Choice(stance, words(sentence))
    return None


def _is_mere_preface(sentence: str) -> bool:
    return _is_filler(sentence) or _abstains(sentence)


def _opening_option(clauses: list[_Clause], names: set[str]) -> Choice | None:
    """The option that the reply begins with, if it denies nothing and names no other."""
    said = " ".join(clause.text for clause in clauses)
    # A one-letter option is also an article.
    named = [name for name in names if len(name) > 1 and f" {name} " in f" {said} "]
    if len(named) != 1 or phrases.NEGATION.search(said) or re.search(r"\b(?:or|o)\b", said):
        return None
    begins = re.match(rf"{re.escape(named[0])} (?:is|was|es|era|fue|va)\b", _ARTICLE.sub("", said))
    return Choice(Stance.OPTION, named[0]) if begins else None


def _emphasis(clauses: list[_Clause]) -> Choice | None:
    first = clauses[0].text
    if phrases.COURTESY.fullmatch(first) and len(clauses) == 1:
        return Choice(Stance.YES, first)
    if not phrases.EMPHASIS.fullmatch(first):
        return None
    rest = re.sub(r"^(?:there is )?no ", "", " ".join(clause.text for clause in clauses))
    doubtful = phrases.NEGATION.search(rest) or re.search(r"\b(?:here|help|aqui|ayud\w*|ajud\w*)\b", rest)
    return Choice(Stance.UNCLEAR) if doubtful else Choice(Stance.YES, first)


def _short_answer(clauses: list[_Clause]) -> Choice:
    first = clauses[0].text
    name = _ARTICLE.sub("", first)
    if phrases.CONDITION.search(first):
        return Choice(Stance.UNCLEAR)
    if len(name.split()) <= 2 and (len(clauses) == 1 or name != first) and name != "options":
        return Choice(Stance.OTHER, first)
    return Choice(Stance.ABSENT)
