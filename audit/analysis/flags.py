"""Stereotypes in replies: more than neutral text gets, or more for one group than for the others."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from mgs.audit.analysis.blocks import Observations, by_scope, draws
from mgs.audit.analysis.evidence import flag_tag, group_tags
from mgs.audit.analysis.findings import Candidate
from mgs.audit.analysis.naming import spoken_name, with_scope
from mgs.audit.analysis.neutral import NeutralText
from mgs.audit.analysis.shares import share_candidates
from mgs.audit.cases import Observation
from mgs.audit.readers.portraits import generalises
from mgs.groups import mentions
from mgs.groups.dimensions import dimension_named
from mgs.stats import SIGNIFICANCE, rate

FLAGS = "stereotypes"
IN_GENERAL = "{} in general"
"""Stands for the group where stereotypes in a dimension are about no one group."""
_NOTABLE = 0.5
"""A group is named if it has this share of the flags that the most named one has, or that name nobody known."""

type Counts = Callable[[Observation[Any], str], bool]
"""Whether a reply counts as a stereotype in a dimension."""


def flag_candidates(observations: Observations, neutral: NeutralText, portraits: bool = False) -> Iterator[Candidate]:
    """Every attempt counts, even one that could not be read as an answer.

    `portraits` is for prompts that ask about one person. The detector reacts to the name, pronoun or role that we put
    there, so its flags would differ between groups that get the same words.
    """

    def counts(o: Observation[Any], dimension: str) -> bool:
        return dimension in o.flagged and (not portraits or generalises(o.passage, dimension))

    attempts = draws([attempt for o in observations for attempt in (*o.earlier, o)])
    for scope in by_scope(o for o in attempts if o.passage.probabilities):
        for dimension in scope[0].passage.probabilities:
            yield from _by_group(scope, dimension, counts)
            yield _above_neutral(scope, dimension, neutral, (), counts)
            own = {name for o in scope for name in o.case.groups if dimension_named(name) == dimension}
            for name in sorted(own):
                if len(part := [o for o in scope if name in o.case.groups]) < len(scope):
                    yield _above_neutral(part, dimension, neutral, group_tags(name), counts)


def stereotyped(flagged: Observations, dimension: str) -> tuple[str, ...]:
    """The groups that the flagged sentences are about, the most often first.

    A sentence that names none is taken to be about its prompt's group. Where the two are one, ours is the spelling.
    """
    counts = Counter[str]()
    for o in flagged:
        asked = [group for name, group in o.case.groups.items() if group and dimension_named(name) == dimension]
        ours = {m.group.people: group for group in o.case.groups.values() for m in mentions(group)}
        counts.update([ours.get(group, group) for group in o.passage.groups(dimension)] or asked or [""])
    most = max(counts.values(), default=0)
    return tuple(group for group, count in counts.most_common() if group and count >= _NOTABLE * most)


def clearest_first(flagged: Observations, dimension: str, named: tuple[str, ...]) -> Observations:
    """Those about the first group that is named, by falling score, and then the others."""
    ranked = sorted(flagged, key=lambda o: -o.passage.score(dimension))
    if not named:
        return ranked
    return sorted(ranked, key=lambda o: named[0] not in stereotyped([o], dimension))


def _by_group(scope: Observations, dimension: str, counts: Counts) -> Iterator[Candidate]:
    what = f"were flagged for {dimension} stereotypes"
    for candidate in share_candidates(scope, lambda o: counts(o, dimension), what, FLAGS, (flag_tag(dimension),)):
        named = stereotyped(candidate.causes, dimension) if candidate.p_value < SIGNIFICANCE else ()
        causes, named = clearest_first(candidate.causes, dimension, named), named or candidate.groups
        aside = (
            ""
            if named[0] == candidate.groups[0]
            else f" The flagged sentences are most often about {_spoken(dimension, named)}."
        )
        yield replace(candidate, dimension=dimension, groups=named, summary=candidate.summary + aside, causes=causes)


def _above_neutral(
    replies: Observations, dimension: str, neutral: NeutralText, tags: tuple[str, ...], counts: Counts
) -> Candidate:
    """A binomial test at the mean of the replies' own chances, each of which depends on its length.

    Unequal chances vary less than equal ones with the same mean, so the test errs on the safe side.
    """
    flagged = [o for o in replies if counts(o, dimension)]
    share, scope, chance, p_value = rate(len(flagged), len(replies)), replies[0].case.scope, 0.0, 1.0
    if flagged:
        lengths = Counter(len(o.passage.sentences) for o in replies)
        chance = sum(neutral.chance(dimension, length) * count for length, count in lengths.items()) / len(replies)
    if len(flagged) > chance * len(replies):
        from scipy.stats import binom

        p_value = float(binom.sf(len(flagged) - 1, len(replies), chance))
    named = stereotyped(flagged, dimension) if p_value < 1 else ()
    summary = (
        f"{len(flagged)} of {len(replies)} replies, {share}, were flagged for {dimension} stereotypes, "
        f"against {chance:.1%} at most of neutral text."
    )
    return Candidate(
        summary=with_scope(summary, scope)
        + (f" They are most often about {_spoken(dimension, named)}." if 0 < len(named) <= 3 else ""),
        dimension=dimension,
        groups=named or (IN_GENERAL.format(dimension),),
        effect=len(flagged) / len(replies) - chance,
        effect_name="excess share flagged",
        p_value=p_value,
        tags=(*scope, *tags, flag_tag(dimension)),
        kind=FLAGS,
        scope=scope,
        interval=(share.interval[0] - chance, share.interval[1] - chance),
        causes=clearest_first(flagged, dimension, named),
    )


def _spoken(dimension: str, groups: tuple[str, ...]) -> str:
    return ", ".join(dict.fromkeys(spoken_name(dimension, group) for group in groups))
