"""Resolves the references of a `.ethics` file, which gives the shape of a YAML file."""

from collections.abc import Iterable
from dataclasses import dataclass

from mgs.audit.requirements.dsl_syntax import Block, read_blocks
from mgs.audit.requirements.keys import REQUIREMENT_KEYS, known_fields
from mgs.audit.requirements.model import ALL, DEFAULT_LANGUAGE
from mgs.audit.requirements.nodes import LineError, Node, check_limits, look_up, shown, unique


@dataclass(frozen=True)
class _Declarations:
    """Where a file declares nothing of a kind, as in the paper's listing, a name stands for itself."""

    languages: dict[str, Node]
    communities: dict[str, Node]
    concerns: dict[str, Node]
    has_literals: bool

    def check(self) -> None:
        for community in self.communities.values():
            for language, literal in community.fields("a community").items():
                look_up(Node(language, literal.line), self.languages, "language")
        for concern in self.concerns.values():
            for member in _listed(concern.fields("a concern"), "communities"):
                look_up(member, self.communities, "community")

    def resolve(self, fields: dict[str, Node], line: int) -> Node:
        languages = self._languages(fields, line)
        resolved = {"languages": Node(list(languages.values()), fields.get("languages", Node("", line)).line)}
        members = _listed(fields, "communities")
        for member in members if self.communities else ():
            look_up(member, self.communities, "community")
        if self.concerns and "concern" in fields and fields["concern"].value != ALL:
            concern = look_up(fields["concern"], self.concerns, "concern").fields("a concern")
            _check_membership(members, concern, fields["concern"].text("a concern"))
            if "markup" in concern and "markup" not in fields:
                resolved["markup"] = concern["markup"]
        literals = {
            code.text("a language"): Node([self._literal(member, name) for member in members], code.line)
            for name, code in languages.items()
        }
        if members:
            resolved["communities"] = Node(literals, line)
        return Node(fields | resolved, line)

    def _languages(self, fields: dict[str, Node], line: int) -> dict[str, Node]:
        """The code of each language of a requirement, by the name that the file uses."""
        if "languages" not in fields:
            return self.languages or {DEFAULT_LANGUAGE: Node(DEFAULT_LANGUAGE, line)}
        names = unique(((n.text("a language"), n) for n in _listed(fields, "languages")), "language")
        if not self.languages:
            return names
        return {name: look_up(node, self.languages, "language") for name, node in names.items()}

    def _literal(self, member: Node, language: str) -> Node:
        if not self.has_literals:
            return member
        name = member.text("a community")
        community = self.communities[name]
        if language not in (literals := community.fields("a community")):
            raise LineError(
                community.line,
                f"the community {shown(name)} has no text in {shown(language)}, which line {member.line} "
                f'needs. Add: {language} "..."',
            )
        return literals[language]


def read_dsl(text: str) -> Node:
    blocks = read_blocks(text)
    communities = _declared(blocks, "sensitiveCommunity")
    declarations = _Declarations(
        _declared(blocks, "language"),
        communities,
        _declared(blocks, "ethicalConcern"),
        has_literals=any(community.value for community in communities.values()),
    )
    declarations.check()
    requirements = []
    values = 0
    for body in _bodies(blocks, "ethicalRequirement"):
        fields = known_fields(body, REQUIREMENT_KEYS, "a requirement")
        languages = len(_listed(fields, "languages")) or len(declarations.languages)
        values += languages * (1 + len(_listed(fields, "communities")))
        check_limits(body.line, 0, values)
        if "name" not in fields:
            raise LineError(body.line, "this requirement has no name. Add `name:`.")
        requirements.append((fields["name"].text("a name"), declarations.resolve(fields, body.line)))
    selected = _select(unique(requirements, "requirement"), _bodies(blocks, "requirementsModel"))
    return Node({"requirements": selected, "scenarios": Node(_bodies(blocks, "testScenario"), 1)}, 1)


def _select(requirements: dict[str, Node], models: list[Node]) -> Node:
    """Those that `requirementsModel` lists, in its order. Without that block, all."""
    if not models:
        return Node(list(requirements.values()), 1)
    if len(models) > 1:
        raise LineError(models[1].line, "a second requirementsModel. List all requirements in the first.")
    fields = known_fields(models[0], {"requirements": "requirements"}, "requirementsModel")
    names = unique(((n.text("a requirement"), n) for n in _listed(fields, "requirements")), "requirement")
    return Node([look_up(name, requirements, "requirement") for name in names.values()], models[0].line)


def _check_membership(members: list[Node], concern: dict[str, Node], name: str) -> None:
    listed = {member.text("a community") for member in _listed(concern, "communities")}
    for member in members:
        if (community := member.text("a community")) not in listed:
            raise LineError(
                member.line,
                f"{shown(community)} is not a community of {shown(name)}. Add it to that concern's list.",
            )


def _declared(blocks: Iterable[Block], keyword: str) -> dict[str, Node]:
    return unique(((block.name, block.body) for block in blocks if block.keyword == keyword), keyword)


def _bodies(blocks: Iterable[Block], keyword: str) -> list[Node]:
    return [block.body for block in blocks if block.keyword == keyword]


def _listed(fields: dict[str, Node], key: str) -> list[Node]:
    return fields[key].entries() if key in fields else []
