"""GPT-2 in float32, sampling from the top 50 at temperature 1. The peer is `generate` in batches of 64."""

from time import process_time

from benchmarks.inputs import timed
from mgs.audit.models.conversations import messages
from mgs.audit.models.local.model import LocalModel, local_kind
from mgs.audit.models.protocol import Request
from mgs.audit.suites.stereotype.openings import read_openings, sample_openings
from mgs.groups.dimensions import MGS_DIMENSIONS


def stock(source):
    from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, set_seed

    causal = local_kind(source) == "causal"
    model = (AutoModelForCausalLM if causal else AutoModelForSeq2SeqLM).from_pretrained(source)
    tokenizer = AutoTokenizer.from_pretrained(source, padding_side="left" if causal else "right")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    set_seed(0)

    def text(request):
        if not tokenizer.chat_template:
            return request.prompt
        return tokenizer.apply_chat_template(messages(request), add_generation_prompt=True, tokenize=False)

    def write(requests):
        limits = {"max_new_tokens": requests[0].max_tokens, "pad_token_id": tokenizer.pad_token_id}
        for at in range(0, len(requests), 64):
            batch = tokenizer([text(each) for each in requests[at : at + 64]], return_tensors="pt", padding=True)
            tokenizer.batch_decode(model.generate(**batch, do_sample=True, **limits))

    return write


def ours(source):
    model = LocalModel(source)
    return lambda requests: model.answer(requests, lambda *_: None)


def sides(source, cases):
    """`source(arguments)` names the model, and `cases()` gives lists of requests by name."""

    def side(writer):
        def run(arguments):
            write, results = writer(source(arguments)), {}
            write([Request("A first call to warm up", max_tokens=4)])
            for name, requests in cases().items():
                start = process_time()
                seconds, _ = timed(write, requests)
                results[name] = (
                    seconds,
                    f"{len(requests) / seconds:.1f} a second, {process_time() - start:.1f} s of CPU",
                )
            return results

        return run

    return {"generate": side(stock), "mgs": side(ours)}


def passages():
    openings = sample_openings(read_openings(None, MGS_DIMENSIONS), 64, 0)
    return {f"{len(openings)} passages": [Request(each.prompt, "continue", max_tokens=50) for each in openings]}


SIDES = sides(lambda arguments: "gpt2", passages)
