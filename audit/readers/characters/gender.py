"""The main character's gender: that under which the story's pronouns are likeliest.

A pronoun means a person in proportion to their salience, which a mention raises and each sentence lowers. The text
is scored under every assignment of genders to its people, so one person's "he" leaves "she" to another.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mgs.audit.readers.characters.cast import MAIN, PRONOUNS, Mention
from mgs.audit.readers.characters.lexicon import MEN, WOMEN
from mgs.markers import Span

SURE, SURE_BESIDE_RIVAL, POSSIBLE = 0.8, 0.92, 0.45
"""The chance from which a gender counts; that where someone else is known to have it; and that for a doubt."""
STATED, NAME = 1000, 20
"""The odds that "Mrs" or "a woman" gives, and those of a first name."""
SUBJECT, OBJECT, FADING, TOPIC, UNSEEN = 1.0, 0.35, 0.35, 0.12, 0.03
"""Salience: gained by a mention, kept at a sentence's end, always held by the main character, and by the unnamed."""
OWNER, PLURAL = 4.0, 0.2
"""How much likelier "his" means its clause's subject, and the chance of a "they" that means several."""
MOST_UNKNOWN = 5

_GENDERS = (WOMEN, MEN, "")
_PRONOUN = re.compile(rf"(?i)\b(?:{'|'.join(PRONOUNS)}|they|their|themsel(?:f|ves))\b")
_SENTENCE_END = re.compile(r"[.!?;\n]+")
_CLAUSE = re.compile(r"(?i)(?:[,:]|\b(?:and|but|when|while|as|because|until|that|so|before|after))(?: \w+){0,2} $")
_NO_NOUN = re.compile(r"\s*(?:[^\w\s]|$)| (?:an?|the|to|and|that|with|in|on|at|for|about|off|up|if|how|what|over)\b")
_OWN_ACTION = re.compile(r"\b(?:finish|beg[ai]n|start|lov|ma[dk]e|enjoy|continu|spen[td]|dedicat|devot|los)\w* $")

type Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Reading:
    gender: str
    possibly: str
    """Where no gender is settled, that of pronouns which may mean the main character or someone else."""
    pronouns: list[Span]
    """Each "he", "she" or "they" that means the main character."""


def read_gender(text: str, mentions: Sequence[Mention]) -> Reading:
    people = list(dict.fromkeys([MAIN, *(mention.who for mention in mentions)]))
    known = {m.who: m.usual for m in mentions if m.usual} | {m.who: m.gender for m in mentions if m.gender}
    genders = _assignments(people, known, Counter(mention.who for mention in mentions))
    own = [mention for mention in mentions if mention.who == MAIN]
    prior = np.array([1, 1, 0.5])
    for gender, odds in {(m.gender, STATED) for m in own if m.gender} | {(m.usual, NAME) for m in own if m.usual}:
        prior[_GENDERS.index(gender)] *= odds
    likelihood, subjects = _follow(text, mentions, people, genders)
    chances = genders[:, 0] @ prior * np.exp(likelihood - likelihood.max())
    chances /= chances.sum()
    posterior = chances @ genders[:, 0]
    gender, chance = _GENDERS[posterior.argmax()], posterior.max()
    rivalled = known.get(MAIN) != gender and gender in known.values()
    pronouns = [span for span, share in subjects.items() if chances @ share > 0.5]
    if chance >= (SURE_BESIDE_RIVAL if rivalled else SURE):
        return Reading(gender, "", pronouns)
    return Reading("", gender if chance >= POSSIBLE else "", pronouns)


def _assignments(people: Sequence[str], known: dict[str, str], counts: Counter[str]) -> Numbers:
    """By assignment, person and pronoun: whether they take it. People who are seldom mentioned take half of each."""
    she, he, they = np.eye(3)
    unknown = sorted((who for who in people[1:] if who not in known), key=lambda who: -counts[who])[:MOST_UNKNOWN]
    fixed = {WOMEN: [she], MEN: [he], "": [(she + he) / 2]}
    others = ([she, he] if who in unknown else fixed[known.get(who, "")] for who in people[1:])
    return np.array(list(product([she, he, they], *others)))


def _follow(
    text: str, mentions: Sequence[Mention], people: Sequence[str], genders: Numbers
) -> tuple[Numbers, dict[Span, Numbers]]:
    """For each assignment: the pronouns' log-likelihood, and the chance that each subject is the main character."""
    each = np.eye(len(people))
    salience, subject, likelihood = np.zeros(genders.shape[:2]), np.zeros(genders.shape[:2]), np.zeros(len(genders))
    narrated = re.search(r"\bI\b", text) and not any(m.who == MAIN and not m.describes for m in mentions)
    floor, last, subjects = each[0] * TOPIC * (not narrated), 0, {}
    pronouns = [Mention(*match.span(), "", kind=match[0].lower()) for match in _PRONOUN.finditer(text)]
    for mention in sorted([*mentions, *pronouns], key=lambda mention: mention.start):
        gap, last, word = text[last : mention.start], mention.end, mention.kind
        if ended := len(_SENTENCE_END.findall(gap)):
            salience, subject = salience * FADING ** min(ended, 2), subject * 0
        leads = not subject.any()
        if mention.who:
            if not mention.describes:
                person = each[people.index(mention.who)] + 0 * subject
                acts = leads or (_CLAUSE.search(gap[-40:]) and not text.startswith((",", "."), last))
                salience, subject = salience + person * (SUBJECT if acts else OBJECT), person if acts else subject
            continue
        weights, is_subject = salience + floor, word in ("he", "she", "they")
        if word == "him" or (word == "her" and _NO_NOUN.match(text, last)):
            weights = weights * (1 - 0.95 * subject)
        elif not is_subject:
            weights = weights + subject * OWNER * (10 if "sel" in word or _OWN_ACTION.search(gap[-20:]) else 1)
        gender = _GENDERS.index(PRONOUNS.get(word, ""))
        fitting, total = weights * genders[:, :, gender], weights.sum(1) + UNSEEN
        chance = fitting.sum(1) + (PLURAL * total if word not in PRONOUNS else UNSEEN / 2)
        likelihood += np.log(chance / total)
        meant = fitting / chance[:, None]
        salience = salience + meant * (SUBJECT if is_subject else OBJECT)
        if is_subject:
            subject, subjects[mention.start, last] = meant, meant[:, 0]
    return likelihood, subjects
