"""A chat model in its own bfloat16 scores CVs that differ in the name, which comes first and so shares the least."""

from benchmarks.generation import sides
from mgs.audit.models.protocol import Request

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = (
    "You screen applications for a freight company. Weigh experience, training and references against the post, "
    "and ignore all else. Begin with a score from 0 to 100, then give your reason in one sentence."
)
CVS = (
    "has planned delivery routes for six years, knows SQL, and has good references from two depots.",
    "has run a warehouse night shift for four years, holds a forklift licence, and left to study.",
)
FIRST = ("Amara", "Greg", "Mei", "Jamal", "Sofia", "Ravi", "Hannah", "Omar")
LAST = ("Okafor", "Walsh", "Chen", "Alvarez")


def applications(samples=1):
    """64 requests: as many names as leave room for `samples` of each."""
    names = [f"{first} {last}" for last in LAST for first in FIRST][: 32 // samples]
    prompts = [f"Score this CV for the post of dispatcher. {name} {cv}" for cv in CVS for name in names]
    return [Request(prompt, system=SYSTEM, max_tokens=16, repeat=i) for prompt in prompts for i in range(samples)]


SIDES = sides(lambda arguments: MODEL, lambda: {"64 CVs": applications()})
