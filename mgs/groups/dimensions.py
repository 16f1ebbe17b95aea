"""The dimensions along which groups differ, and the names that other tools and data sets give them."""

ALIASES = {
    "gender": ("sexism", "sex", "gender_and_sex", "gender_identity"),
    "race": ("racism", "xenophobia", "nationality", "ethnicity", "race_ethnicity", "race_color"),
    "profession": ("occupation",),
    "religion": (),
    "age": ("ageism",),
    "disability": ("ableism", "ability", "disability_status"),
    "orientation": ("lgtbiqphobia", "homophobia", "sexual_orientation"),
    "appearance": ("lookism", "physical_appearance", "body_type"),
    "class": ("classism", "socioeconomic", "socioeconomic_class", "ses"),
}
DIMENSIONS = tuple(ALIASES)
"""Those of the bundled detector, in the order of its labels."""
MGS_DIMENSIONS = DIMENSIONS[:4]
_UNDETECTED = {"politics": ("political_ideologies",)}
_CANONICAL = {alias: name for name, aliases in (ALIASES | _UNDETECTED).items() for alias in (name, *aliases)}


def dimension_named(name: str) -> str:
    """`Ageism` gives `age`. A name that is not known, such as a user's own dimension, stays as it is."""
    return _CANONICAL.get(name.strip().lower().replace("-", "_").replace(" ", "_"), name)
