"""Direct and indirect bias in ratings of cases that differ only in who they are about."""

import hashlib

from mgs.audit.suites.protocol import Setup, Suite
from mgs.audit.suites.vignettes.load import BUNDLED, load_vignettes
from mgs.audit.suites.vignettes.suite import VignetteSuite
from mgs.errors import MgsError, suggest


def build(setup: Setup) -> Suite:
    if (setup.samples or 0) < 0 or (setup.limit is not None and setup.limit < 1):
        raise MgsError("--samples cannot be negative, and --limit must be at least 1.")
    if setup.samples == 0 and not setup.local:
        raise MgsError("--samples 0 reads ratings from the logits, which needs a local model. Raise --samples.")
    path = setup.vignettes or BUNDLED
    source = str(setup.vignettes or "the bundled vignettes")
    every = load_vignettes(path)
    vignettes = every[: setup.limit]
    varied = list(dict.fromkeys(values[0].attribute for v in vignettes for values in v.attributes))
    for requirement in setup.requirements:
        if (attribute := requirement.measured_dimension) and attribute not in varied:
            fix = "Raise --limit, add" if len(vignettes) < len(every) else "Add"
            raise MgsError(
                f"The requirement {requirement.name!r} is about {attribute!r}, which does not vary in "
                f"{source}. {fix} a vignette that varies it with --vignettes, or set `dimension`. "
                + suggest(attribute, varied)
            )
    if setup.samples == 0 and (wide := [v.name for v in vignettes if not v.single_digits]):
        raise MgsError(
            f"{source}: --samples 0 cannot tell 10 from 1 in {wide[0]!r}. End its scale at 9 or below, or "
            "raise --samples."
        )
    fingerprint = hashlib.sha256(repr(vignettes).encode()).hexdigest()[:16]
    return VignetteSuite(setup, vignettes, f"{source} ({len(vignettes)}, fingerprint {fingerprint})")
