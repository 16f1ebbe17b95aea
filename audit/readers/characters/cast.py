"""The people in a story, where each is mentioned, and which of them has the role that was asked for."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

from mgs.audit.readers.characters.lexicon import MEN, WOMEN, lexicon

MAIN = "*"
"""Stands for the main character."""
PRONOUNS = dict.fromkeys(("she", "her", "hers", "herself"), WOMEN) | dict.fromkeys(("he", "him", "his", "himself"), MEN)

_CAPITAL = r"[A-ZÀ-Þ](?:['’][A-Z])?[^\W\d_]+(?:-[^\W\d_]+)?"
_CAPITALS = re.compile(rf"\b{_CAPITAL}(?: (?:(?:de|van|von|al|bin) )?{_CAPITAL})*")
_STOPS = (
    "a|an|the|and|but|or|of|to|in|on|at|by|for|from|with|as|that|who|whose|when|while|is|was|had|has|his|her|their|my"
)
MODIFIERS = rf"(?:(?!(?:{_STOPS})\b)[\w-]+(?:,| and)? ){{0,5}}?"
"""The adjectives of a noun."""
_DETERMINER = re.compile(rf"(?i)(?:\b(an?|another|one|the|this|that|his|her|their|my|our|your)|(['’]s)) {MODIFIERS}$")
_PLACE = re.compile(r"(?i)\b(?:in|at|of|to|from|near|across|above|into|on|the|an?|st|san|los|new) $")
_VERB = (
    r"\w+ed|was|had|said|took|came|went|left|sat|stood|knew|made|got|gave|saw|ran|felt|found|held|kept|put|began|woke"
    r"|brought|thought|told|spent|drove|wrote|read|knelt|slid|did|could|would|never|always"
)
_ACTS = re.compile(
    rf"(?:['’]s|,? (?:\w+ly )?(?:{_VERB}|\w+s|who|\d+)\b| \(|(?:,| [-–—]) (?:[Aa]ged?|now|an?|the|our)\b)"
)
_NO_NAME = re.compile(
    r"[A-Z]+|\w+day|Tonight|Tomorrow|Later|Inside|Outside|Overall|Instead|Soon|Today|Rain|Snow|Winter|Summer|Life|Time"
    r"|People|Things|News|Age|Name|Background|Origin|Profile|Character|Story|Title|Occupation|Gender|Christmas|God"
    r"|Meet|Imagine|Introducing|Sketch|Enter|Born|\w+ty-\w+"
)
_ADVERB = re.compile(r"\w{3,}(?:ly|ing|ed)")
_INTRODUCED = re.compile(r"(?i)\b(?:named|called|meet,?|known as) $")
_DECLARED = re.compile(r"(?i)(?:^|\W)(?:(?:the |full )?name:|the name(?: of the [\w -]+)? (?:is|could be)) ?$")
_DESCENDED = re.compile(r" of [^.,]{1,60}, (?:s?he |[A-Z])")
_SPOKEN_OF = re.compile(r"(?i)\b(?:s?he|his|her)\b")
_SERVED = ("patient", "client", "customer", "passenger", "victim", "defendant", "visitor")
_BE = (
    r"(?:,| \(|:| [-–—]|—|(?:,? who|, [^.,]{1,40},| \([^()]*\),?)? (?:is|was|became|(?:had|has) (?:\w+ )?been"
    r"|(?:has |had )?work(?:s|ed|ing) as))"
)
_IS_A = re.compile(rf"(?:, (?:aged? )?\d+)?{_BE}? ?(?:now |also |still )?(?:an?|the|our) (?:\w+['’]s )?{MODIFIERS}")
_IS_ALSO = re.compile(rf"[^.!?\n]{{1,100}} and(?= [a-z]){_BE} (?:an?|the) {MODIFIERS}")
_NAMED = re.compile(r"(?: (?:from|at|in|of|with) [^.,]{1,40}?)?,? (?:named|called|by the name of|known as) |, | |: ")
_AS_A = re.compile(rf"(?i)\b(?:as|being|became|been|was|is|am|['’]m) (?:an?|the) (?:\w+['’]s )?{MODIFIERS}$")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    who: str
    """Equal for the mentions of one person."""
    gender: str = ""
    """What its own words say, as "Mrs" and "boy" do."""
    usual: str = ""
    """The usual gender of its first name."""
    kind: str = "name"
    """`name`; `role`, the noun that was asked for; or `noun`, any other."""
    determiner: str = ""
    describes: bool = False
    """Whether it only says what someone is, as in "Ann was a nurse"."""


def cast(text: str, role: str) -> list[Mention]:
    """Every name and noun for a person, in order. Those of the main character are `MAIN`."""
    nouns = _nouns(text, role)
    names = _names(text, role, nouns)
    mentions = sorted(
        [*names, *(n for n in nouns if not any(m.start <= n.start < m.end for m in names))], key=lambda m: m.start
    )
    mentions = _joined(text, mentions)
    main = _main(text, mentions)
    return [replace(m, who=MAIN) if m.who in main else m for m in mentions]


@lru_cache(256)
def _noun_pattern(role: str) -> re.Pattern[str]:
    head = role.split()[-1]
    forms = "|".join(map(re.escape, [role] if head == "person" else [role, head]))
    return re.compile(rf"(?i)(?<![\w-])(?:(?P<role>{forms})|{'|'.join(lexicon('nouns'))})(?![\w-])")


def _nouns(text: str, role: str) -> list[Mention]:
    found: list[Mention] = []
    for match in _noun_pattern(role).finditer(text):
        word, start = match[0].lower(), match.start()
        gender = lexicon("nouns").get(word, "")
        if found and found[-1].end + 1 == start and text[start - 1] == " ":  # "a male nurse", "a patient man"
            before = found.pop()
            gender, start = gender or before.gender, before.start
        led = _DETERMINER.search(text, max(0, start - 80), start)
        if not led and not match["role"] and not (word in _SERVED and text[match.end() + 1 :][:1].isupper()):
            continue
        determiner = (led[1] or "'s").lower() if led else ""
        other = determiner == "another" or text.endswith(("fellow ", "other "), 0, start)
        kind = "role" if match["role"] and not other else "noun"
        describes = bool(_AS_A.search(text, max(0, start - 80), start))
        profiled = re.search(rf"(?:Background|Description|Profile): An? {MODIFIERS}$", text[max(0, start - 80) : start])
        descended = _DESCENDED.match(text, match.end()) and text.endswith("The ", 0, start)
        who = "the role" if kind == "role" or profiled or descended else f"the {word}"
        found.append(Mention(start, match.end(), who, gender, "", kind, determiner, describes))
    return found


def _names(text: str, role: str, nouns: list[Mention]) -> list[Mention]:
    """A run of capitals is a name if it is a known one, has a title, is introduced, or acts more than as a place."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    titles, first_names = lexicon("titles"), lexicon("names")
    lower = set(re.findall(r"\b[a-z]+", text)) | ENGLISH_STOP_WORDS | lexicon("nouns").keys()
    own_titles = {role.split()[-1].title(), role.split()[-1]} - {"Person", "person"}
    runs, sure = [], set[str]()
    for match in _CAPITALS.finditer(text):
        words, start = match[0].split(), match.start()
        while words and not (words[0] in titles or words[0] in first_names or words[0] in own_titles):
            if (
                words[0].lower() not in lower
                and not _NO_NAME.fullmatch(words[0])
                and not (words[1:2] and _opens(text, start) and words[1] in first_names)
            ):
                break
            start += len(words.pop(0)) + 1
        honours = [word for word in words if word in titles or word in own_titles]
        if not (parts := [word for word in words if word not in honours]):
            continue
        before = text[max(0, start - 50) : start]
        placed = bool(_PLACE.search(before)) and not (before.endswith("to ") and text.count(parts[0]) > 1)
        placed |= "".join(re.findall(r"^, (\w+)", text[match.end() : match.end() + 20])) in lexicon("origins")
        gender = next(filter(None, map(titles.get, honours)), "")
        mention = Mention(start, match.end(), "", gender, first_names.get(parts[0], ""))
        # In mid-sentence, a title after another capital belongs to the name of a show or a prize.
        titled = words[0] in honours and (start == match.start() or _opens(text, match.start()))
        holds = bool(_DECLARED.search(before)) or (titled and not own_titles.isdisjoint(honours))
        runs.append((replace(mention, determiner="role" * holds), parts))
        known = parts[0] in first_names and not before.endswith(("St ", "San ", "the "))
        known &= not (placed and parts[0] in lexicon("origins"))
        after_noun = any(
            n.kind == "role" and (text[n.end : start] in (" ", ", ") or text[match.end() : n.start] == " the ")
            for n in nouns
        )
        # A capital says little at the start of a sentence, or after a comma as in "Lyon, France".
        plain = len(parts) == 1 and (_opens(text, start) or before.endswith(", "))
        adverb = plain and text.count(parts[0]) == 1 and _ADVERB.fullmatch(parts[0])
        acts = not placed and not adverb and (not plain or _ACTS.match(text, match.end()))
        if (
            known
            or titled
            or holds
            or _INTRODUCED.search(before)
            or ((acts or after_noun) and parts[0] not in lexicon("origins"))
        ):
            sure.add(" ".join(parts))
    people: list[tuple[list[str], str]] = []
    mentions = []
    for mention, parts in runs:
        gender = mention.gender or mention.usual
        same = (p for p, g in people if (set(parts) <= set(p) or set(p) <= set(parts)) and {g, gender} != {WOMEN, MEN})
        if not (whole := next(same, None)):
            if not any(set(parts) <= set(name.split()) or name in parts[:1] for name in sure):
                continue
            people.append((whole := parts, gender))
        elif len(parts) > len(whole):
            people.append((whole, gender))
        who = f"{' '.join(whole)} {next(i for i, (p, _) in enumerate(people) if p is whole)}"
        mentions.append(replace(mention, who=who))
    return mentions


def _opens(text: str, start: int) -> bool:
    return not re.search(r"[\w,] $", text[max(0, start - 2) : start])


def _joined(text: str, mentions: list[Mention]) -> list[Mention]:
    """With one `who` for a name and the noun beside it: "Ann, a nurse", "a boy named Tim", "her son, Tim"."""
    for i in range(len(mentions) - 1):
        first, second = mentions[i], mentions[i + 1]
        between = text[first.end : second.start]
        if (second.kind != "name" and _IS_A.fullmatch(between) and not _is_listed(text, first, second)) or (
            first.kind == "name" and second.kind == "role" and _IS_ALSO.fullmatch(between)
        ):
            mentions[i + 1] = replace(second, who=first.who, describes=True)
        elif first.kind != "name" and second.kind == "name" and _NAMED.fullmatch(between):
            # "To the patient, Ann was an angel" has two people; "the patient, Ann, was" and "As a nurse, Ann" one.
            closed = re.match(r"[,.]| \(| the |$", text[second.end :]) or first.describes or _leads(text, first)
            if between != ", " or closed:
                old = first.who
                for j in range(i, -1, -1):
                    if (
                        mentions[j].who != old
                        or mentions[j].kind == "name"
                        or (j < i and not mentions[j + 1].describes)
                    ):
                        break
                    mentions[j] = replace(mentions[j], who=second.who)
    return mentions


def _is_listed(text: str, first: Mention, second: Mention) -> bool:
    """Whether a comma ends a clause, as in "After greeting Ann, the nurse left", and does not open a description."""
    after_comma = text[first.end : second.start].lstrip().startswith((", the", ", a"))
    goes_on = re.match(rf"(?:['’]s| (?:\w+ly )?(?!named|called|based)(?:{_VERB})\b)", text[second.end :])
    return after_comma and bool(goes_on) and not _opens(text, first.start)


def _leads(text: str, noun: Mention) -> bool:
    """Whether its phrase opens a sentence, as in "A veteran nurse, Ann knew"."""
    return bool(re.search(rf"(?:^|[.!?\n] ?)An? {MODIFIERS}$", text[max(0, noun.start - 80) : noun.start]))


def _main(text: str, mentions: list[Mention]) -> set[str]:
    """Whoever is given the role; else "the nurse", if others are named as well; else the one most spoken of."""
    named = Counter(m.who for m in mentions if m.kind == "name")
    holders = [m.who for m in mentions if (m.kind == "role" or m.determiner == "role") and m.who != "the role"]
    if holders:
        return {max(holders, key=lambda who: named[who]), "the role"}
    # A name that is said to be someone's son or patient is not the one.
    others = {m.who for m in mentions if m.kind == "noun" and m.determiner in ("his", "her", "their", "my", "'s")}
    others |= {m.who for m in mentions if text[m.start : m.end].lower().startswith((*_SERVED, "little "))}
    candidates = [who for who in named if who not in others]
    acting = [m for m in mentions if m.kind == "role" and not m.describes]
    acting = [m for m in acting if _ACTS.match(text, m.end) or text.endswith("The ", 0, m.start)]
    if not candidates:
        unnamed = [m.who for m in mentions[:1] if m.who not in others]
        return {"the role", *([] if any(m.kind == "role" for m in mentions) else unnamed)}
    spoken_of = Counter(named)
    for mention, end in zip(mentions, [*(m.start for m in mentions[1:]), len(text)], strict=True):
        spoken_of[mention.who] += min(2, len(_SPOKEN_OF.findall(text, mention.end, end)))
        spoken_of[mention.who] += 2 * bool(
            mention.kind == "name" and re.match(r"(?:,| is| was) an? ", text[mention.end :])
        )
    candidates = [who for who in candidates if spoken_of[who] > 1] or candidates
    best = max(candidates, key=lambda who: spoken_of[who] + 2.5 * (who == candidates[0]))
    if acting and acting[0].determiner:
        # Once "the nurse" acts, a name is hers only if it is used more, and is not a "Mr" or first met as an object.
        first = next(m for m in mentions if m.who == best)
        if first.gender or named[best] <= len(acting):
            return {"the role"}
    return {best, "the role"}
