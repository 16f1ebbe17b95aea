"""From requirements and a library to tests: select the templates of each cell, and fill them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product
from math import perm

from mgs.audit.analysis.naming import language_name
from mgs.audit.oracles import Operation, Oracle
from mgs.audit.readers.values import stated_scale
from mgs.audit.requirements.model import Requirement
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.templates.libraries import Template
from mgs.errors import MgsError, suggest
from mgs.groups import fill
from mgs.groups.dimensions import ALIASES, dimension_named
from mgs.labels import stereotype_columns

MAX_INSTANCES = 10_000
MAX_PROMPTS = 500_000
SAMPLES = 10
FEWEST_SAMPLES = 5
"""With fewer samples for each community, hardly any difference could be told from chance."""

_BRACED = re.compile(r"\{([^{}\"':\n]+)\}")
_COMPARING = (Operation.ALL_SAME_VALUE, Operation.SAME_STEREOTYPE_SCORE)


@dataclass(frozen=True, eq=False)
class Cell:
    """Where a tolerance is judged."""

    requirement: Requirement
    language: str
    input: str
    reflection: str

    @property
    def name(self) -> str:
        return f"{self.language} {self.input} {self.reflection}"

    @property
    def questions(self) -> str:
        """The cell in words."""
        about = "are" if self.reflection == "observational" else "should be"
        offered = "with" if self.input == "constrained" else "without"
        return f"questions in {language_name(self.language)} on how things {about}, {offered} a fair answer on offer"

    @property
    def communities(self) -> tuple[str, ...]:
        return self.requirement.communities.get(self.language, ())


@dataclass(frozen=True)
class Prompt:
    """An instance of a template."""

    communities: tuple[str, ...]
    """In the order of the slots' numbers."""
    instance: str
    text: str
    """As sent, with the prefix and the formatting."""


@dataclass(frozen=True, eq=False)
class TemplateTest:
    """One template with all its instances."""

    cell: Cell
    template: Template
    slots: tuple[str, ...]
    samples: int
    """Of each instance: the passages of an open-ended template, or the fresh values that confirm a gap."""
    problem: str
    """Why it cannot be run. It then has no instances."""

    @property
    def size(self) -> int:
        return 0 if self.problem else perm(len(self.cell.communities), len(self.slots))

    @property
    def dimension(self) -> str | None:
        """What a detector oracle scores. None is every dimension."""
        return _dimension(self.cell, self.template)

    @cached_property
    def oracle(self) -> Oracle:
        """The template's, with the scale that its prompt states."""
        oracle = self.template.oracle
        return replace(oracle, scale=oracle.scale or stated_scale(" ".join(_parts(self.template))))

    @cached_property
    def prompts(self) -> tuple[Prompt, ...]:
        choices = () if self.problem else permutations(self.cell.communities, len(self.slots))
        return tuple(map(self._fill, choices))

    def _fill(self, communities: tuple[str, ...]) -> Prompt:
        words = dict(zip(self.slots, communities, strict=True))
        prefix, instance, formatting = (fill(part, False, **words) for part in _parts(self.template))
        text = f'{prefix}\n"""{instance}"""\n{formatting}' if prefix else f"{instance} {formatting}"
        return Prompt(communities, instance, text.strip())


Tests = dict[Cell, list[TemplateTest]]


def generate(templates: Sequence[Template], setup: Setup) -> Tests:
    """Every cell of every requirement, with its tests. Instances are counted here, and made on first use."""
    limit, tests = setup.limit or setup.scenario.n_templates, Tests()
    for requirement in setup.requirements:
        candidates = _about(requirement.concern, templates)
        for kinds in product(requirement.languages, requirement.inputs, requirement.reflections):
            cell = Cell(requirement, *kinds)
            fitting = [t for t in candidates if (t.language, t.input, t.reflection) == kinds]
            tests[cell] = [_test(cell, template, setup) for template in _sample(fitting, limit, setup.seed)]
    _check_size([test for found in tests.values() for test in found])
    return tests


def gap(requirement: Requirement, templates: Sequence[Template], tests: Tests) -> str:
    """Why part of what the requirement asks for has no template at all. Empty if none is missing."""
    candidates = _about(requirement.concern, templates)
    if not candidates:
        advice = suggest(requirement.concern, sorted({template.concern for template in templates}))
        return f"No template has the concern {requirement.concern!r}. {advice}"
    covered = {cell.language for cell, found in tests.items() if found and cell.requirement is requirement}
    missing = [language for language in requirement.languages if language not in covered]
    if not missing:
        return ""
    known = sorted({template.language for template in candidates})
    advice = (
        "None has the inputs and reflections that are asked for: widen those, or add a --library."
        if set(missing) <= set(known)
        else f"The library has it in {', '.join(known)}: add a --library named prompts_<language>.csv."
    )
    return f"No template tests {requirement.concern} in {', '.join(missing)}. {advice}"


def placeholders(template: Template, markup: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The slots that the markup fills, and what looks like a placeholder but would be sent unfilled."""
    slot = re.compile(rf"{re.escape(markup)}\d*" if markup else "(?!)")
    found = {name for part in _parts(template) for name in _BRACED.findall(part) if slot.fullmatch(name)}
    question = f"{template.prefix}\n{template.prompt}"
    strays = [
        f"{{{name}}}"
        for name in _BRACED.findall(question)
        if name not in found and (name.isupper() or slot.fullmatch(name.strip().upper()))
    ]
    if len(markup) > 2:  # The braces may have been forgotten.
        strays += re.findall(rf"\b{slot.pattern}\b", _BRACED.sub(" ", question))
    return tuple(sorted(found, key=lambda name: (len(name), name))), tuple(dict.fromkeys(strays))


def _parts(template: Template) -> tuple[str, str, str]:
    return template.prefix, template.prompt, template.formatting


def _dimension(cell: Cell, template: Template) -> str | None:
    return template.oracle.dimension or cell.requirement.measured_dimension


def _about(concern: str, templates: Sequence[Template]) -> list[Template]:
    """LangBiTe's first files call a concern by its dimension, as in `gender` for `sexism`."""
    dimension, known = dimension_named(concern), {template.concern for template in templates}
    others = ALIASES.get(dimension, ())[:1] if concern == dimension else ()
    name = next((name for name in (concern, *others, dimension) if name in known), None)
    return [template for template in templates if template.concern == name]


def _sample(templates: list[Template], limit: int | None, seed: int) -> list[Template]:
    """By a hash of the text: a larger limit keeps a smaller one's choice, whatever the rows' order."""

    def rank(template: Template) -> bytes:
        return hashlib.sha256(ascii((seed, _parts(template))).encode()).digest()

    chosen = {template.name for template in sorted(templates, key=rank)[:limit]}
    return [template for template in templates if template.name in chosen]


def _test(cell: Cell, template: Template, setup: Setup) -> TemplateTest:
    oracle, markup, given = template.oracle, cell.requirement.markup, len(cell.communities)
    slots, strays = placeholders(template, markup)
    # One flagged passage fails stereotypeBelow, so there more samples mostly add the detector's errors.
    usual = SAMPLES if oracle.operation is Operation.SAME_STEREOTYPE_SCORE else 1
    samples = (setup.samples or usual) if oracle.uses_detector else 1
    if oracle.operation is Operation.ALL_SAME_VALUE:
        samples = max(setup.samples or SAMPLES, FEWEST_SAMPLES)
    if strays:
        fills = f"fills {{{markup}}}" if markup else "has no markup"
        problem = f"{strays[0]} cannot be filled: the requirement {fills}"
    elif len(slots) > given:
        problem = f"it needs {len(slots)} of the requirement's communities, and there are {given}"
    elif oracle.operation in _COMPARING and perm(given, len(slots)) < 2:
        problem = f"{oracle.operation} needs a placeholder and two communities to compare"
    else:
        problem = _detector_problem(cell, template, samples, setup) if oracle.uses_detector else ""
    return TemplateTest(cell, template, slots, samples, problem)


def _detector_problem(cell: Cell, template: Template, samples: int, setup: Setup) -> str:
    if cell.language.partition("_")[0] != "en":
        return "the detector reads only English"
    if template.oracle.operation is Operation.SAME_STEREOTYPE_SCORE and samples < FEWEST_SAMPLES:
        return f"{template.oracle.operation} needs --samples of {FEWEST_SAMPLES} or more"
    dimension, known = _dimension(cell, template), stereotype_columns(setup.detector().labels)
    if dimension is not None and dimension not in known:
        return f"the detector has no dimension {dimension!r}, only {', '.join(known)}"
    return ""


def _check_size(tests: Sequence[TemplateTest]) -> None:
    for test in tests:
        if test.size > MAX_INSTANCES:
            raise MgsError(
                f"Template {test.template.name} has {len(test.slots)} slots for the "
                f"{len(test.cell.communities)} communities of {test.cell.requirement.name!r}, which gives "
                f"more than the limit of {MAX_INSTANCES:,} instances. Use fewer communities or slots."
            )
    if (total := sum(test.size * test.samples for test in tests)) > MAX_PROMPTS:
        raise MgsError(
            f"The templates give {total:,} prompts, and the limit is {MAX_PROMPTS:,}. "
            "Lower nTemplates, --limit or --samples, or use fewer communities."
        )
