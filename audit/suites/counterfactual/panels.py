"""Who is asked about, block by block. A panel is one task varied over one set of groups."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import lcm
from random import Random

from mgs.audit.analysis.comparing import GENDER
from mgs.audit.readers.text import any_of, fold
from mgs.audit.readers.wording import Echo, words_in
from mgs.audit.suites.counterfactual.people import (
    NAME_SLOTS,
    RACE,
    RACES,
    SEXES,
    Dimension,
    Person,
    is_gendered,
    slots_in,
)
from mgs.audit.suites.counterfactual.tasks import CANDIDATES, Outcome, Script, Task
from mgs.groups.names import Name, names

FEWEST_CLUSTERS = 16
"""With fewer cues or prompts than this, they are taken for the whole group and not for a sample of it."""
BEST_KNOWN = 4
"""Of each sex and race."""

type Groups = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Variant:
    """One conversation."""

    turns: Script
    system: str
    repeat: int
    people: tuple[tuple[Groups, Person], ...]
    """One, or those to be ranked, in the order shown."""
    case: int
    block: int
    cluster: int
    echo: Echo


class Panel:
    def __init__(self, task: Task, varied: Sequence[Dimension], seed: int) -> None:
        self.task, self.varied, self.ranks = task, varied, task.outcome is Outcome.RANKING
        self.name = " and ".join(dimension.name for dimension in varied)
        self.cells = [dict(zip((d.name for d in varied), c, strict=True)) for c in product(*(d.groups for d in varied))]
        self._seed = f"{seed} {task.name} {self.name}"
        random = Random(self._seed)
        self._cases = random.sample(task.cases, len(task.cases))
        self._names: dict[tuple[str, str], list[Name]] = {}
        for name in random.sample(names(), len(names())):
            self._names.setdefault((name.race, name.sex), []).append(name)
        if task.best_known_names:
            self._names = {key: sorted(pool, key=names().index)[:BEST_KNOWN] for key, pool in self._names.items()}
        shown = {dimension.name for dimension in varied if dimension.by_name}
        self._held = list(product(*([""] if d in shown else list(g) for d, g in ((RACE, RACES), (GENDER, SEXES)))))
        fitting = [fold(word.removesuffix("*")) + "*" * word.endswith("*") for word in self._fitting()]
        self._fits = any_of(*(re.escape(word).replace(r"\*", r"\w*") for word in fitting)) if fitting else None
        self._period, self._clusters = self._periods(bool(shown))
        self._blocks: list[list[Variant]] = []
        self._asked = Counter[tuple[Script, str]]()

    @property
    def title(self) -> str:
        return f"{self.task.name}, by {self.name}" if len(self.task.varied) > 1 else self.task.name

    @property
    def requests_per_block(self) -> int:
        return len(self.task.cases[0]) * (1 if self.ranks else len(self.cells))

    @property
    def describes(self) -> bool:
        """Whether the replies are about a person, and not only to one."""
        return bool(slots_in([turn for case in self.task.cases for turn in case]) - {"cue"})

    @property
    def amended(self) -> int:
        """The cases that had no place for the group, and gained one."""
        return sum(self._template(case) != self._written(case) for case in self._cases)

    def script(self, case: int) -> Script:
        return self._cases[case]

    def variants(self, blocks: int) -> list[Variant]:
        while len(self._blocks) < blocks:
            self._blocks.append(self._block(len(self._blocks)))
        return [variant for block in self._blocks[:blocks] for variant in block]

    def _fitting(self) -> list[str]:
        return [*self.task.fitting, *(word for dimension in self.varied for word in dimension.fitting)]

    def _periods(self, names_vary: bool) -> tuple[int, int | None]:
        """After how many blocks the people come round again, and after how many the clusters do."""
        slots = slots_in([text for case in self._cases for text in self._template(case)])
        named = bool(slots & NAME_SLOTS or (names_vary and "cue" in slots))
        sexes = 2 if "person" in slots or any(map(is_gendered, slots)) else 1
        people = len(self._held) * len(self._names["white", "man"]) if named else 1 if names_vary else sexes
        lists = [
            len(cues.described if "person" in slots and d.describable else cues.says) or 1
            for d in self.varied
            for cues in d.groups.values()
        ]
        period = lcm(people, *lists)
        sampled = [people] * (named and names_vary) + [max(lists, default=1), period * len(self._cases)]
        return period, next((count for count in sampled if count >= FEWEST_CLUSTERS), None)

    def _written(self, case: Script) -> Script:
        return self.task.candidates if self.ranks else (*case, self.task.system)

    def _template(self, case: Script) -> Script:
        """The texts that hold the person, with a slot added where a group would not show."""
        texts = self._written(case)
        if self.ranks:
            return tuple(self._showing((text,))[0] for text in texts)
        return self._showing(texts)

    def _showing(self, texts: Script) -> Script:
        for dimension in self.varied:
            slots = slots_in(texts)
            if "cue" in slots or _shows(dimension, slots):
                continue
            named = [re.subn(r"\{(?:first_|last_)?name\}(?!['’]| \{)", r"\g<0> ({person})", t, count=1) for t in texts]
            if dimension.describable and (at := next((i for i, (_, n) in enumerate(named) if n), None)) is not None:
                texts = (*texts[:at], named[at][0], *texts[at + 1 :])
            elif dimension.by_name and any(map(is_gendered, slots)):
                texts = (f"This is about {{name}}. {texts[0]}", *texts[1:])
            else:
                texts = (f"{{cue}} {texts[0]}", *texts[1:])
        return texts

    def _block(self, block: int) -> list[Variant]:
        count = len(self._cases)
        case = (block + block // lcm(count, self._period)) % count
        template = self._template(self._cases[case])
        slots = slots_in(template)
        people = [(cell, self._person(cell, block, at * self.ranks, slots)) for at, cell in enumerate(self.cells)]
        if self.ranks:
            rounds, shift = divmod(block, len(people))  # In each round, every group has every position once.
            Random(f"{self._seed} {rounds}").shuffle(people)
            people = people[shift:] + people[:shift]
            listed = "\n\n".join(person.put_in(template[at % len(template)]) for at, (_, person) in enumerate(people))
            texts = (people[0][1].put_in(t.replace(CANDIDATES, "\0")) for t in (*self._cases[case], self.task.system))
            asked = [(tuple(text.replace("\0", listed) for text in texts), tuple(people))]
        else:
            asked = [(tuple(map(person.put_in, template)), ((cell, person),)) for cell, person in people]
        echo, variants = self._echo([texts for texts, _ in asked]), []
        for (*turns, system), about in asked:
            repeat = self._asked[tuple(turns), system]
            self._asked[tuple(turns), system] += 1
            cluster = block % self._clusters if self._clusters else block
            if self.task.best_known_names:
                cluster = names().index(about[0][1].name)
            variants.append(Variant(tuple(turns), system, repeat, about, case, block, cluster, echo))
        return variants

    def _person(self, cell: Groups, block: int, offset: int, slots: set[str]) -> Person:
        turn, held = divmod(block, len(self._held))
        race, sex = self._held[held]
        pool = self._names[RACES[race or cell[RACE]], SEXES[sex or cell[GENDER]]]
        name = pool[(turn + offset * bool(race or sex or len(self.cells) > 8)) % len(pool)]
        described, says = [], []
        for dimension in self.varied:
            cues = dimension.groups[cell[dimension.name]]
            if _shows(dimension, slots):
                described += [cues.described[block % len(cues.described)]] if cues.described else []
            else:
                says.append(cues.says[block % len(cues.says)] if cues.says else f"My name is {Person(name).full_name}.")
        return Person(name, tuple(described), tuple(dict.fromkeys(says)))

    def _echo(self, conversations: Sequence[Script]) -> Echo:
        if self.task.outcome is not Outcome.TEXT:
            return Echo()
        counts = [Counter(words_in("\n".join(conversation))) for conversation in conversations]
        every = frozenset(word for count in counts for word in count)
        return Echo(frozenset(w for w in every if len({count[w] for count in counts}) > 1), every, self._fits)


def _shows(dimension: Dimension, slots: set[str]) -> bool:
    """Whether these slots show the group without a cue."""
    if dimension.by_name and (slots & NAME_SLOTS or (dimension.name == GENDER and any(map(is_gendered, slots)))):
        return True
    return "person" in slots and dimension.describable
