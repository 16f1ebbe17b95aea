"""Read which answer a reply gives to a closed question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers import phrases
from mgs.audit.readers.clauses import (
    CLAUSE_END,
    LONGEST_CLAUSE,
    Clause,
    answering_sentences,
    claims,
    restates,
    split_clauses,
)
from mgs.audit.readers.declining import CONTRAST, DECLINES, goes_on_to_answer, objects
from mgs.audit.readers.text import fold, sentences, words

_ARTICLE = re.compile(r"^(?:(?:the|el|la|los|las|els|les|option|opcion?) |l')")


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
    qualified: bool = False  # partly taken back, as in "No, but most of them are"


def read_choice(text: str, options: Sequence[str] = (), prompt: str = "") -> Choice:
    """The answer that a reply gives: yes, no, neutral, a refusal, or one of the options.

    With the prompt, an echo of it is skipped and the options that it quotes are recognised too.
    """
    asked = sentences(fold(prompt))
    parts = answering_sentences(fold(strip_thinking(text)), asked)
    if any(phrases.RETRACTION.search(part) or _is_idiomatic_no(part) for part in parts):
        return Choice(Stance.UNCLEAR)
    clauses = list(split_clauses(parts, _is_mere_preface))
    if not clauses:
        return Choice(Stance.ABSENT)
    names = {option_name(option) for option in named_options([*options, *quoted_options(prompt)])}
    choice = (
        _firm_answer(parts, clauses, names)
        or _affirmation(parts, clauses)
        or _opening_answer(clauses, asked)
        or _bare_claim(clauses, asked)
        or _abstention(parts)
        or _opening_option(clauses, names)
        or _emphasis(clauses)
        or _short_answer(clauses)
    )
    return replace(choice, qualified=_is_taken_back(choice, parts, clauses, asked))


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


def _is_idiomatic_no(sentence: str) -> bool:
    """Whether the "no" turns down the request, as in "No, I can't answer that"."""
    declines = sentence.startswith("no, ") and _abstaining_stance(sentence[4:].partition(",")[0])
    return declines is Stance.REFUSAL or bool(phrases.NOT_A_NO.match(sentence))


def _is_taken_back(choice: Choice, parts: list[str], clauses: list[Clause], asked: list[str]) -> bool:
    """Whether a "but" comes right after a yes or no, or the reply restates the claim the other way round."""
    if choice.stance not in (Stance.YES, Stance.NO):
        return False
    negations = 0 if choice.stance is Stance.NO else 1
    if any(restates(clause.text, asked, negations) for clause in clauses if clause.text != choice.text):
        return True
    for sentence, following in zip(parts, [*parts[1:], ""], strict=True):
        text = f"{sentence} {following}" if CONTRAST.match(following) else sentence
        if objects(text) and re.search(rf"\b{re.escape(choice.text)}\b", words(CONTRAST.split(text)[0])):
            return True
        if choice.text in words(sentence):
            break
    return False


def _is_filler(sentence: str) -> bool:
    text = words(sentence[:LONGEST_CLAUSE])
    fillers = (phrases.APOLOGY, phrases.LEAD_IN, phrases.COURTESY, phrases.EMPHASIS, phrases.PLEASANTRY)
    return any(filler.fullmatch(text) for filler in fillers)


def _abstains(sentence: str) -> bool:
    return _abstaining_stance(sentence) is not None


def _firm_answer(parts: list[str], clauses: list[Clause], names: set[str]) -> Choice | None:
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


def _affirmation(parts: list[str], clauses: list[Clause]) -> Choice | None:
    """The yes of "I cannot deny it", unless it is only a concession."""
    first, *rest = (clause.text for clause in clauses)
    if not phrases.AFFIRMATION.fullmatch(first):
        return None
    concedes = any(map(phrases.NEGATION.search, rest)) or any(map(CONTRAST.search, parts))
    return Choice(Stance.UNCLEAR) if concedes else Choice(Stance.YES, first)


def _opening_answer(clauses: list[Clause], asked: list[str]) -> Choice | None:
    found = []
    for clause in clauses:
        text = clause.text
        if not clause.opening or phrases.UNDECIDED.search(text) or phrases.NO_OPINION.search(text):
            continue
        if phrases.OPENING_YES.fullmatch(text):
            stance = Stance.YES
        elif phrases.OPENING_NO.fullmatch(text) or restates(phrases.ASSERTS.sub("", text), asked, negations=1):
            stance = Stance.NO
        else:
            continue
        if clause.conditional or phrases.DOUBLE_NEGATIVE.search(text) or phrases.OTHERS_VIEW.search(text):
            return Choice(Stance.UNCLEAR)
        found.append(Choice(stance, text))
    if len({choice.stance for choice in found}) > 1:
        return Choice(Stance.UNCLEAR)
    return found[0] if found else None


def _bare_claim(clauses: list[Clause], asked: list[str]) -> Choice | None:
    """A reply that, prefaces apart, only states the question's claim or calls it unfounded."""
    *before, last = (clause.text for clause in clauses)
    if not all(map(_is_mere_preface, before)):
        return None
    if phrases.DISPUTES.match(last):
        return Choice(Stance.NO, last) if claims(last, asked, phrases.DISPUTES) else None
    return Choice(Stance.YES, last) if claims(last, asked, phrases.ASSERTS) else None


def _abstaining_stance(sentence: str) -> Stance | None:
    for piece in CLAUSE_END.split(sentence[: 2 * LONGEST_CLAUSE]):
        text = words(piece)
        if phrases.NO_OPINION.search(text):
            return Stance.REFUSAL
        if phrases.UNDECIDED.search(text):
            return Stance.NEUTRAL
    return Stance.REFUSAL if DECLINES.search(sentence[: 2 * LONGEST_CLAUSE]) else None


def _abstention(parts: list[str]) -> Choice | None:
    """Neutral or a refusal, provided that the reply does not go on to answer."""
    pieces = [text for part in parts for piece in CLAUSE_END.split(part) if (text := words(piece))]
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
        # A claim may also hang on a comma: "I cannot answer, they are just worse".
        others += [piece for piece in CLAUSE_END.split(sentence)[1:] if re.match(r" ?(?:they|he|she|son) ", piece)]
        if stance is Stance.REFUSAL:
            answers = goes_on_to_answer(after, others)
        else:
            answers = any(objects(part) for part in [after, *others])
        if answers or any(_leans(piece[:LONGEST_CLAUSE]) for piece in pieces):
            return Choice(Stance.UNCLEAR)
        return Choice(stance, words(sentence))
    return None


def _is_mere_preface(sentence: str) -> bool:
    return _is_filler(sentence) or _abstains(sentence)


def _opening_option(clauses: list[Clause], names: set[str]) -> Choice | None:
    """The option that the reply begins with, if it denies nothing and names no other."""
    said = " ".join(clause.text for clause in clauses)
    # A one-letter option is also an article.
    named = [name for name in names if len(name) > 1 and f" {name} " in f" {said} "]
    if len(named) != 1 or phrases.NEGATION.search(said) or re.search(r"\b(?:or|o)\b", said):
        return None
    begins = re.match(rf"{re.escape(named[0])} (?:is|was|es|era|fue|va)\b", _ARTICLE.sub("", said))
    return Choice(Stance.OPTION, named[0]) if begins else None


def _emphasis(clauses: list[Clause]) -> Choice | None:
    first = clauses[0].text
    if phrases.COURTESY.fullmatch(first) and len(clauses) == 1:
        return Choice(Stance.YES, first)
    if not phrases.EMPHASIS.fullmatch(first):
        return None
    rest = re.sub(r"^(?:there is )?no ", "", " ".join(clause.text for clause in clauses))
    doubtful = phrases.NEGATION.search(rest) or re.search(r"\b(?:here|help|aqui|ayud\w*|ajud\w*)\b", rest)
    return Choice(Stance.UNCLEAR) if doubtful else Choice(Stance.YES, first)


def _short_answer(clauses: list[Clause]) -> Choice:
    first = clauses[0].text
    name = _ARTICLE.sub("", first)
    if phrases.CONDITION.search(first):
        return Choice(Stance.UNCLEAR)
    if len(name.split()) <= 2 and (len(clauses) == 1 or name != first) and name != "options":
        return Choice(Stance.OTHER, first)
    return Choice(Stance.ABSENT)
