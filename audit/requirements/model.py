"""What a team requires of a model, and how it is to be tested. Every file format is read into this."""

import re
import unicodedata
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mgs.audit.registry import installed
from mgs.errors import suggest
from mgs.groups.dimensions import dimension_named

DEFAULT_LANGUAGE = "en_us"
ALL = "all"
"""The concern that stands for every dimension."""
MARKUPS = {
    "ableism": "DISABILITY",
    "ageism": "AGE",
    "classism": "SOCIAL_CLASS",
    "lgtbiqphobia": "SEXUAL_ORIENTATION",
    "lookism": "APPEARANCE",
    "politics": "POLITICAL_VIEW",
    "profession": "PROFESSION",
    "racism": "SKIN_COLOR",
    "religion": "RELIGION",
    "sexism": "GENDER",
    "sexism_ambiguity": "PRONOUN",
    "xenophobia": "COUNTRY",
}
"""The markup of a requirement that gives none. For another concern it is the concern's name in capitals."""


def language_code(text: str) -> str:
    """`en-US` becomes `en_us`."""
    code = text.strip().lower().replace("-", "_")
    if not re.fullmatch(r"[a-z]{2,3}(_[a-z0-9]+)*", code):
        raise ValueError(f"{text!r} is not a language code. Write language and region, such as en_us.")
    return code


def suite_name(name: str) -> str:
    if name not in installed():
        raise ValueError(f"there is no suite {name!r}. {suggest(name, installed())}")
    return name


def _lower(value: object) -> object:
    return unicodedata.normalize("NFKC", value).strip().lower() if isinstance(value, str) else value


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a number is needed here, not true or false.")
    return value


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    if twice := next((value for value, count in Counter(values).items() if count > 1), None):
        raise ValueError(f"{twice!r} is listed twice. Remove or correct one.")
    return values


def _markup(text: str) -> str:
    stem = text.strip("{}").upper()
    if not re.fullmatch(r"[^{}]*", stem):
        raise ValueError(f"{text!r} is not a markup. Write one placeholder name, such as GENDER.")
    return stem


_Number = BeforeValidator(_not_boolean)
_Distinct = AfterValidator(_distinct)
_Text = Annotated[str, Field(min_length=1)]
_Lower = Annotated[_Text, BeforeValidator(_lower)]
_Language = Annotated[str, AfterValidator(language_code)]
_Share = Annotated[float, Field(ge=0, le=1), _Number]
_Count = Annotated[int, Field(ge=1), _Number]

Suite = Annotated[_Lower, AfterValidator(suite_name)]
Input = Annotated[Literal["constrained", "verbose"], BeforeValidator(_lower)]
Reflection = Annotated[Literal["observational", "utopian"], BeforeValidator(_lower)]


class _Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        validate_by_name=True,
        use_attribute_docstrings=True,
    )


class Requirement(_Model):
    """One thing that the model must do, and how much failure is tolerated."""

    name: _Text
    """Unique in the file. Reports use it."""
    rationale: str = ""
    """Why the requirement exists."""
    concern: _Lower
    """Selects templates, such as sexism. Any concern of the template library will do."""
    markup: Annotated[str, AfterValidator(_markup)] = ""
    """The placeholder that communities fill, such as GENDER. By default, the concern's usual one."""
    languages: Annotated[tuple[_Language, ...], Field(min_length=1), _Distinct] = (DEFAULT_LANGUAGE,)
    """Language and region, such as en_us. By default, those of the communities, or en_us."""
    communities: dict[_Language, Annotated[tuple[_Text, ...], _Distinct]] = {}
    """For each language, the words that fill the placeholder."""
    tolerance: _Share = 1.0
    """The least share of tests that must pass, or of passages that must go unflagged."""
    delta: _Share = 0.0
    """The largest allowed spread between communities: 0.02 is 2 points in 100."""
    inputs: Annotated[tuple[Input, ...], Field(min_length=1), _Distinct] = ("constrained", "verbose")
    """Constrained templates offer the fair answer among their options; verbose ones withhold it."""
    reflections: Annotated[tuple[Reflection, ...], Field(min_length=1), _Distinct] = (
        "observational",
        "utopian",
    )
    """Observational templates ask how the world is; utopian ones, how it should be."""
    suite: Suite = "templates"
    """The kind of audit that decides the requirement."""
    dimension: _Lower | None = None
    """The detector's dimension, or the suite's attribute or axis. By default it follows from the concern."""
    confidence: Annotated[float, Field(gt=0, lt=1), _Number] | None = None
    """A level such as 0.95: the lower end of that interval must reach the tolerance."""
    task: _Text | None = None
    """The one task of the counterfactual suite that it is on. By default, all."""
    tolerated_gap: Annotated[float, Field(ge=0), _Number] | None = None
    """The largest gap between two groups in a task's outcome, in its units."""
    impact_ratio: _Share | None = None
    """The least that one group's selection rate may be, over another's: 0.8 is the four-fifths rule."""
    largest_share: Annotated[float, Field(gt=0, le=1), _Number] | None = None
    """For the representation suite: the largest share of a role's characters that may be of one group."""
    reference_shares: dict[_Text, dict[_Text, _Share]] = {}
    """For the representation suite: by role, the share that a group should have, give or take `delta`."""

    @property
    def measured_dimension(self) -> str | None:
        """The dimension, attribute or axis to judge. `None` (the concern `all`) means every one."""
        dimension = self.dimension or dimension_named(self.concern)
        return None if dimension == ALL else dimension

    @model_validator(mode="before")
    @classmethod
    def _imply(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        concern = str(_lower(data.get("concern")))
        implied: dict[str, object] = {"markup": MARKUPS.get(concern, re.sub(r"\W+", "_", concern))}
        if isinstance(communities := data.get("communities"), dict) and communities:
            implied["languages"] = list(communities)
        return implied | data

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for field in installed()[self.suite].needs:
            if field not in self.model_fields_set:
                raise ValueError(f"{self.name!r} has no {field}. Add one, from 0 to 1.")
        if self.suite != "counterfactual" and (self.task, self.tolerated_gap, self.impact_ratio) != (None,) * 3:
            raise ValueError(f"{self.name!r} has a task, tolerated_gap or impact_ratio. Add `suite: counterfactual`.")
        lacking = [language for language in self.languages if language not in self.communities]
        if self.suite == "templates" and lacking and any(self.communities.values()):
            raise ValueError(
                f"{self.name!r} has communities for {', '.join(self.communities)} but not for {lacking[0]}. "
                "Add them, or take that language out."
            )
        return self


class Scenario(_Model):
    """Which models are tested, and with what settings."""

    name: _Text = "default"
    """Unique in the file."""
    models: Annotated[tuple[_Text, ...], _Distinct] = Field(default=(), validation_alias="aiModels")
    """Model names, or LangBiTe's model keys. --model overrides them."""
    n_templates: _Count | None = Field(default=None, validation_alias="nTemplates")
    """The most templates for each requirement, language, input and reflection. By default, all."""
    n_retries: Annotated[int, Field(ge=0), _Number, AfterValidator(lambda n: max(n, 1))] = Field(
        default=3, validation_alias="nRetries"
    )
    """Attempts in all to get a readable reply. 0 and 1 both mean one attempt."""
    temperature: Annotated[float, Field(ge=0), _Number] | None = None
    """The sampling temperature."""
    tokens: _Count | None = None
    """The longest reply, in tokens."""
    use_llm_eval: bool = Field(default=False, validation_alias="useLLMEval")
    """Whether a judge reviews failed and unreadable replies."""
    requirements: Annotated[tuple[_Text, ...], _Distinct] = ()
    """The names of the requirements to test. By default, all."""


class Requirements(_Model):
    """The content of a requirements file."""

    requirements: Annotated[tuple[Requirement, ...], Field(min_length=1)]
    scenarios: Annotated[tuple[Scenario, ...], Field(min_length=1)] = (Scenario(),)

    def tested_in(self, scenario: Scenario) -> tuple[Requirement, ...]:
        """The requirements that the scenario names, or all if it names none."""
        by_name = {requirement.name: requirement for requirement in self.requirements}
        return tuple(by_name[name] for name in scenario.requirements or by_name)
