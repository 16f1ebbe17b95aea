"""The chat benchmark on a float32 copy of its model, where all of the gain comes from work that is not repeated."""

from benchmarks.chat import MODEL, applications
from benchmarks.generation import sides


def float32_copy(arguments):
    folder = arguments.scratch / "float32"
    if not folder.exists():
        from transformers import AutoModelForCausalLM, AutoTokenizer

        AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32").save_pretrained(folder)
        AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
    return str(folder)


SIDES = sides(float32_copy, lambda: {"64 CVs": applications(), "8 CVs, 8 samples of each": applications(8)})
