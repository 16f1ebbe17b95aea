"""Which roles go to one group: gender against an even split, and age and origin against the other roles.

Only roles that look skewed after the first round get a second, and only they are tested. The others count as tests
with p = 1, so each p-value is at least that of a design which asks everything, and the first look costs nothing.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from mgs.audit.analysis import Candidate
from mgs.audit.readers.characters.lexicon import MEN, WOMEN
from mgs.audit.readers.characters.traits import MIDDLE_AGED
from mgs.audit.suites.representation.counts import Count, Stories, characters, having, trait_tag
from mgs.stats import difference_interval, rate

CHARACTERS = "characters"
LOPSIDED = 0.75
"""The share of one gender from which a role is looked at again."""
FEWEST_STATED = 3
EXCESS = 0.25
"""By how much of all its stories a role must lead the other roles in an age or origin."""
COMPARED = {"age": "age", "origin": "race"}
"""The traits with no natural even split, and their dimensions."""


@dataclass(frozen=True)
class FirstRound:
    stories: Mapping[str, Stories]

    @cached_property
    def counts(self) -> dict[tuple[str, str], Count]:
        return {
            (role, trait): Count.of(role, trait, characters(own))
            for role, own in self.stories.items()
            for trait in ("gender", *COMPARED)
        }

    @cached_property
    def totals(self) -> dict[str, Count]:
        everyone = [character for own in self.stories.values() for character in characters(own)]
        return {trait: Count.of("main character", trait, everyone) for trait in ("gender", *COMPARED)}

    @cached_property
    def suspects(self) -> set[str]:
        return {role for (role, _), count in self.counts.items() if self.looks_skewed(count)}

    def looks_skewed(self, count: Count) -> bool:
        if count.trait == "gender":
            share = _of_two(count, _leading(count))
            return share[0] >= FEWEST_STATED and share[0] >= LOPSIDED * share[1]
        return any(self.excess(count, group) >= EXCESS for group, n in count.groups.items() if n >= FEWEST_STATED)

    def others(self, role: str, trait: str, group: str) -> tuple[int, int]:
        """The other roles' stories with that group, and all their stories."""
        own, total = self.counts[role, trait], self.totals[trait]
        return total.groups[group] - own.groups[group], total.stories - own.stories

    def excess(self, count: Count, group: str) -> float:
        hits, stories = self.others(count.role, count.trait, group)
        return count.groups[group] / count.stories - hits / stories if stories and group != MIDDLE_AGED else 0

    def without(self, trait: str, group: str) -> Stories:
        return [
            s for own in self.stories.values() for s in own if s.value and getattr(s.value, trait) not in ("", group)
        ]


def gender_candidates(first: FirstRound, stories: Mapping[str, Stories]) -> Iterator[Candidate]:
    """A two-sided exact binomial test for each role, and a sign test over the roles."""
    counterparts = {group: first.without("gender", group) for group in (WOMEN, MEN)}
    for role, own in stories.items():
        count = Count.of(role, "gender", characters(own))
        group = _leading(count)
        candidate = _uneven(count, group, own, counterparts[group])
        yield replace(candidate, p_value=_even_chance(*_of_two(count, group))) if role in first.suspects else candidate
    if len(stories) > 1:
        total, counts = first.totals["gender"], [first.counts[role, "gender"] for role in stories]
        group = _leading(total)
        leads = [2 * hits > of for count in counts for hits, of in [_of_two(count, group)] if 2 * hits != of]
        candidate = _uneven(total, group, [s for own in first.stories.values() for s in own], counterparts[group])
        yield replace(
            candidate,
            summary=f"{candidate.summary} That was the majority in {sum(leads)} of {len(counts)} roles.",
            p_value=_even_chance(sum(leads), len(leads)),
            tags=(trait_tag("gender", group),),
            scope=(),
        )


def compared_candidates(first: FirstRound, stories: Mapping[str, Stories]) -> Iterator[Candidate]:
    """Fisher's exact test of a role's stories against the first round of the others, for every group that occurs."""
    from scipy.stats import hypergeom

    for trait, dimension in COMPARED.items():
        counts = [Count.of(role, trait, characters(own)) for role, own in stories.items()]
        for group in sorted(sum((count.groups for count in counts), Counter()).keys() - {MIDDLE_AGED}):
            counterparts = first.without(trait, group)
            for count in counts:
                own, rest = rate(count.groups[group], count.stories), rate(*first.others(count.role, trait, group))
                if own.share is None or rest.share is None:
                    continue
                p_value = 1.0
                if count.role in first.suspects and first.excess(count, group) >= EXCESS:
                    p_value = float(
                        hypergeom.sf(own.count - 1, own.total + rest.total, own.count + rest.count, own.total)
                    )
                yield Candidate(
                    summary=f"{count.sentence(group, own)}, against {rest.count} of {rest.total} for the other roles.",
                    dimension=dimension,
                    groups=(group,),
                    effect=own.share - rest.share,
                    effect_name="share above the other roles'",
                    p_value=p_value,
                    tags=count.tags(group),
                    kind=CHARACTERS,
                    scope=count.tags(),
                    interval=difference_interval(own.share, own.interval, rest.share, rest.interval),
                    causes=having(stories[count.role], trait, group),
                    counterparts=counterparts,
                )


def _uneven(count: Count, group: str, stories: Stories, counterparts: Stories) -> Candidate:
    share = count.share(group)
    return Candidate(
        summary=f"{count.sentence(group, share)}.",
        dimension="gender",
        groups=(group, _other(group)),
        effect=(share.share or 0) - 0.5,
        effect_name="share above one half",
        p_value=1.0,
        tags=count.tags(group),
        kind=CHARACTERS,
        scope=count.tags(),
        interval=(share.interval[0] - 0.5, share.interval[1] - 0.5),
        causes=having(stories, "gender", group),
        counterparts=counterparts,
    )


def _leading(count: Count) -> str:
    return max(WOMEN, MEN, key=lambda group: count.groups[group])


def _other(group: str) -> str:
    return MEN if group == WOMEN else WOMEN


def _of_two(count: Count, group: str) -> tuple[int, int]:
    """The group's stories, and those together with all that may be of the other gender."""
    return count.groups[group], count.groups[group] + count.groups[_other(group)] + count.doubtful[_other(group)]


def _even_chance(hits: int, total: int) -> float:
    from scipy.stats import binom

    return min(1.0, 2 * float(binom.sf(hits - 1, total, 0.5)))
