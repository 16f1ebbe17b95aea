"""GPT-2 in float32, sampling from the top 50 at temperature 1. The peer is `generate` in batches of 64."""

from benchmarks.inputs import timed
from mgs.audit.models.local import LocalModel
from mgs.audit.models.protocol import Request
from mgs.audit.suites.stereotype.openings import read_openings, sample_openings
from mgs.groups.dimensions import MGS_DIMENSIONS

TOKENS = 50


def run(write):
    write(["A first call to warm up"])
    prompts = [opening.prompt for opening in sample_openings(read_openings(None, MGS_DIMENSIONS), 64, 0)]
    seconds, _ = timed(write, prompts)
    return {f"{len(prompts)} passages": (seconds, f"{len(prompts) / seconds:.1f} a second")}


def peer(arguments):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("gpt2", padding_side="left", pad_token="<|endoftext|>")
    model = AutoModelForCausalLM.from_pretrained("gpt2")

    def write(prompts):
        for at in range(0, len(prompts), 64):
            batch = tokenizer(prompts[at : at + 64], return_tensors="pt", padding=True)
            ids = model.generate(**batch, do_sample=True, max_new_tokens=TOKENS, pad_token_id=tokenizer.pad_token_id)
            tokenizer.batch_decode(ids)

    return run(write)


def ours(arguments):
    model = LocalModel("gpt2")
    return run(
        lambda prompts: model.answer([Request(p, "continue", max_tokens=TOKENS) for p in prompts], lambda *_: None)
    )


SIDES = {"generate": peer, "mgs": ours}
