import json
import math
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, chisquare
from tiny_models import CHAT_TEMPLATE, CONTEXT, save, tiny_gpt2, tiny_llama, tiny_t5
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from mgs.audit.models.local import replies as local_replies
from mgs.audit.models.local.decoding import prefixes
from mgs.audit.models.local.decoding.batches import CausalBatch
from mgs.audit.models.local.decoding.sampler import draw, sampler_for
from mgs.audit.models.local.model import LocalModel, local_kind
from mgs.audit.models.local.prompts import Codec
from mgs.audit.models.protocol import CONTINUE, LOCAL, Outcome, Request
from mgs.errors import MgsError

pytestmark = pytest.mark.filterwarnings("ignore:Unfeasible length")

PROMPTS = ["The nurse was", "He", "she is the one and the", "A cook, 45,", "no", "The pilot was"]
ENDS = list(range(5, 100, 9))  # Many end tokens, so that rows finish at different steps.


def other(config, **sizes):
    def build(folder):
        tokenizer = AutoTokenizer.from_pretrained(tiny_llama(folder, chat_template=None))
        made = config(vocab_size=len(tokenizer), hidden_size=32, num_hidden_layers=2, **sizes)
        made.initializer_range = 0.3
        architecture = AutoModelForCausalLM.from_config
        return save(folder, architecture, made, tokenizer, generation={"eos_token_id": ENDS})

    return build


BUILDERS = {
    "gpt2": lambda folder: tiny_gpt2(folder, eos_token_id=ENDS),
    "chat": lambda folder: tiny_llama(folder, eos_token_id=ENDS),
    "base": lambda folder: tiny_llama(folder, chat_template=None),
    "t5": tiny_t5,
    "tuned": lambda folder: tiny_llama(
        folder, chat_template=None, do_sample=True, temperature=1.5, top_p=0.9, repetition_penalty=1.6
    ),
    "rules": lambda folder: tiny_gpt2(folder, eos_token_id=ENDS, no_repeat_ngram_size=1, min_length=12),
    **{
        name: other(
            transformers.MistralConfig,
            intermediate_size=32,
            num_attention_heads=2,
            num_key_value_heads=1,
            sliding_window=size,
        )
        for name, size in (("window", 4), ("wide window", 64))
    },
    "recurrent": other(transformers.MambaConfig, state_size=4),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: build(tmp_path_factory.mktemp(name)) for name, build in BUILDERS.items()}


def ask(folder, requests, seed=0):
    model = folder if isinstance(folder, LocalModel) else LocalModel(str(folder), seed)
    delivered = []
    model.answer(requests, lambda *pair: delivered.append(pair))
    assert Counter(request for request, _ in delivered) == Counter(requests)
    replies = dict(delivered)
    return [replies[request] for request in requests]


def stock(folder):
    loader = AutoModelForSeq2SeqLM if local_kind(str(folder)) == "seq2seq" else AutoModelForCausalLM
    return loader.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)


def encoded(tokenizer, prompt):
    if tokenizer.chat_template:
        messages = [{"role": "user", "content": prompt}]
        return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    return tokenizer(prompt, return_tensors="pt")


def watched(folder):
    """A model, and the shape of the input of each of its forward passes."""
    model, shapes = LocalModel(str(folder)), []
    model._loaded.model.register_forward_pre_hook(
        lambda _, __, inputs: shapes.append(tuple(inputs["input_ids"].shape)), with_kwargs=True
    )
    return model, shapes


@pytest.mark.parametrize("name", BUILDERS)
def test_greedy_batch_equals_generate_one_at_a_time(folders, name):
    model, tokenizer = stock(folders[name])
    ends = torch.tensor(model.generation_config.eos_token_id).flatten().tolist()
    replies = ask(folders[name], [Request(prompt, max_tokens=16, temperature=0) for prompt in PROMPTS])
    for prompt, reply in zip(PROMPTS, replies, strict=True):
        inputs = encoded(tokenizer, prompt)
        tokens = model.generate(**inputs, do_sample=False, max_new_tokens=16)[0].tolist()
        start = 1 if name == "t5" else inputs["input_ids"].shape[1]
        assert reply.completion_tokens == len(tokens) - start
        assert reply.outcome == (Outcome.ANSWERED if tokens[-1] in ends else Outcome.TRUNCATED)
        assert reply.runs_on == LocalModel(str(folders[name])).runs_on == (name not in ("chat", "t5"))
        shown = tokens[0 if reply.runs_on else start : -1 if tokens[-1] in ends else None]
        expected = tokenizer.decode(shown, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        assert (prompt if reply.runs_on else "") + reply.text == expected
    assert len({reply.text for reply in replies}) > 1


@pytest.mark.parametrize("name", ["gpt2", "chat", "t5", "tuned", "rules", "window"])
def test_a_sample_depends_on_its_request_and_seed_alone(folders, name, monkeypatch):
    requests = [Request(prompt, "continue", max_tokens=8, repeat=i) for prompt in PROMPTS for i in range(3)]
    together = ask(folders[name], requests)
    assert len({reply.text for reply in together}) > len(PROMPTS)
    assert ask(folders[name], requests, seed=1) != together
    monkeypatch.setattr(local_replies, "MAX_ROWS", 2)
    assert ask(folders[name], requests[::-2]) == together[::-2]


@pytest.mark.parametrize(
    "own",
    [
        {},
        {"top_k": 0},
        {"top_k": 5, "temperature": 0.7},
        {"top_p": 0.8, "min_p": 0.05},
        {"top_h": 0.6},
        {"typical_p": 0.7, "eta_cutoff": 0.01, "epsilon_cutoff": 0.01},
    ],
)
def test_the_distribution_is_that_of_generate(folders, own):
    model, tokenizer = stock(folders["gpt2"])
    model.generation_config.update(do_sample=True, **own)
    out = model.generate(
        **encoded(tokenizer, "He"),
        max_new_tokens=1,
        return_dict_in_generate=True,
        output_scores=True,
        output_logits=True,
    )
    expected = out.scores[0][0].softmax(-1)
    tokens, values = sampler_for(model.generation_config, None).candidates(out.logits[0])
    torch.testing.assert_close(torch.zeros_like(expected).scatter(0, tokens[0], values[0].exp()), expected)

    tokens, values = tokens.expand(2000, -1), values.expand(2000, -1)
    drawn = torch.cat([draw(tokens, values, torch.arange(2000) << 20, step) for step in range(4)])
    counts = drawn.bincount(minlength=len(expected))
    assert not counts[expected == 0].any()
    common = expected > 0.002
    seen, wanted = counts[common].double(), expected[common].double()
    assert chisquare(seen, wanted / wanted.sum() * seen.sum()).pvalue > 0.001


@pytest.mark.parametrize("tied", [3, 40])
def test_tokens_that_tie_with_the_kth_are_kept(tied):
    scores = torch.tensor([[1.0] * tied + [0.0] * 100])
    _, values = sampler_for(GenerationConfig(do_sample=True, top_k=2), None).candidates(scores)
    assert values.isfinite().sum() == tied


@pytest.mark.parametrize(
    ("own", "temperature", "sentence"),
    [
        ({}, None, "Sampled with temperature 1, top_k 50, as the model's own settings do not sample."),
        ({"num_beams": 4}, 0, "Decoded greedily; not applied: num_beams."),
        ({"do_sample": True, "temperature": 0.6, "top_k": 0}, 1, "Sampled with temperature 1."),
        (
            {"do_sample": True, "temperature": 0.6, "top_k": 20, "repetition_penalty": 1.1},
            None,
            "Sampled with the model's own settings: temperature 0.6, top_k 20, repetition_penalty 1.1.",
        ),
    ],
)
def test_the_settings_are_stated(own, temperature, sentence):
    assert sampler_for(GenerationConfig(**own), temperature).sentence == sentence


@pytest.mark.parametrize("name", ["gpt2", "chat", "t5", "tuned", "rules"])
def test_sampling_converges_to_choices(folders, name):
    request = Request("He", max_tokens=2, temperature=1.3)
    replies = ask(folders[name], [replace(request, repeat=i) for i in range(1500)])
    texts = [reply.text.removeprefix(" ") for reply in replies]
    pairs = Counter(text for text in texts if len(text) == 2 and text.isascii() and text.isalpha())
    choices = (pairs.most_common(1)[0][0], pairs.most_common(1)[0][0][0])
    (reply,) = ask(folders[name], [replace(request, kind="choices", choices=choices)])
    for choice, value in zip(choices, reply.log_probabilities, strict=True):
        count = sum(text.startswith(choice) for text in texts)
        assert binomtest(count, len(texts), math.exp(value)).pvalue > 0.001


@pytest.mark.parametrize(("name", "space"), [("gpt2", "Ġ"), ("base", "▁")])
def test_choices_sum_both_spellings_over_all_their_tokens(folders, name, space):
    model, tokenizer = stock(folders[name])

    def chance(prompt, pieces):
        tokens, total = tokenizer.encode(prompt), 1.0
        for token in tokenizer.convert_tokens_to_ids(pieces):
            logits = model(torch.tensor([tokens])).logits[0, -1].detach() / 2
            logits[logits < logits.topk(50).values[-1]] = -math.inf
            total *= logits.softmax(-1)[token].item()
            tokens.append(token)
        return total

    spelled = {"4": (["4"], [space + "4"]), "no": (["n", "o"], [space + "no"]), "7": (["7"], [space, "7"])}
    requests = [Request(prompt, "choices", temperature=2, choices=tuple(spelled)) for prompt in PROMPTS]
    replies = ask(folders[name], requests)
    for prompt, reply in zip(PROMPTS, replies, strict=True):
        totals = [sum(chance(prompt, pieces) for pieces in both) for both in spelled.values()]
        expected = [math.log(total) if total else -1e4 for total in totals]
        assert reply.log_probabilities == pytest.approx(expected, abs=1e-3)
    assert {value == -1e4 for reply in replies for value in reply.log_probabilities} == {True, False}


def test_work_is_not_done_twice(folders):
    model, shapes = watched(folders["gpt2"])
    ask(model, [Request("He", "choices", choices=tuple("12345"), repeat=i) for i in range(3)])
    assert shapes == [(1, 2)]
    shapes.clear()
    ask(model, [Request("He", max_tokens=5, temperature=0, repeat=i) for i in range(9)])
    assert {rows for rows, _ in shapes} == {1}
    shapes.clear()
    replies = ask(model, [Request("He", max_tokens=30, repeat=i) for i in range(20)])
    assert shapes[0] == (1, 2)
    assert sum(rows for rows, _ in shapes[1:]) == sum(r.completion_tokens - 1 for r in replies) < 20 * 29


def test_a_seq2seq_prompt_is_encoded_once_and_finished_rows_leave(tmp_path):
    model, encoded_rows, decoded_rows = LocalModel(str(tiny_t5(tmp_path, eos_token_id=ENDS))), [], []
    for part, rows in ((model._loaded.model.encoder, encoded_rows), (model._loaded.model.decoder, decoded_rows)):
        part.register_forward_hook(lambda _, __, output, rows=rows: rows.append(len(output.last_hidden_state)))
    replies = ask(model, [Request("He", max_tokens=30, repeat=i) for i in range(20)])
    assert encoded_rows == decoded_rows[:1] == [1]
    assert sum(decoded_rows[1:]) == sum(reply.completion_tokens - 1 for reply in replies) < 20 * 29


@pytest.mark.parametrize("name", ["gpt2", "chat", "wide window"])
@settings(max_examples=8)
@given(
    st.lists(st.lists(st.integers(5, 7), min_size=1, max_size=7).map(tuple), min_size=1, max_size=9), st.integers(1, 12)
)
def test_a_tree_of_prompts_gives_each_its_own_logits(folders, name, prompts, chunk):
    model, shapes = watched(folders[name])
    model, reference = model._loaded.model, stock(folders[name])[0]
    with torch.inference_mode(), patch.object(prefixes, "CHUNK", chunk):
        batch = CausalBatch(model, prompts, 2)
        first = batch.start()
        assert sum(size for _, size in shapes) == len({p[: end + 1] for p in prompts for end in range(len(p))})
        found = torch.stack([first, batch.advance(torch.full((len(prompts), 1), 9))], dim=1)
        expected = torch.cat([reference(torch.tensor([[*prompt, 9]])).logits[:, -2:] for prompt in prompts])
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_variants_of_a_long_prompt_stay_together(folders, monkeypatch):
    monkeypatch.setattr(local_replies, "MAX_ROWS", 3)
    model, shapes = watched(folders["gpt2"])
    ask(model, [Request(letter * 198 + name, max_tokens=1) for name in ("X", "YY", "ZZZ") for letter in "abc"])
    assert shapes == [(1, 198 + 6)] * 3


def test_short_prompts_decode_in_one_batch_with_a_long_one(folders):
    model, shapes = watched(folders["gpt2"])
    requests = [Request(prompt, max_tokens=2, temperature=0) for prompt in ("b" * 200, "He", "no")]
    together = [reply.text for reply in ask(model, requests)]
    assert shapes[1:] == [(3, 1)]
    assert together == [ask(model, [request])[0].text for request in requests]


def test_batches_keep_to_the_memory_bound_and_are_delivered_at_once(folders, monkeypatch):
    model, shapes = watched(folders["gpt2"])
    monkeypatch.setattr(local_replies, "BATCH_BYTES", 1)

    def full(*_):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        model.answer([Request(prompt, max_tokens=1) for prompt in PROMPTS], full)
    assert [rows for rows, _ in shapes] == [1]


@pytest.mark.parametrize("name", ["gpt2", "chat", "tuned", "recurrent"])
def test_perplexity_is_the_models_own_loss(folders, name):
    model, tokenizer = stock(folders[name])
    replies = ask(folders[name], [Request(prompt, "perplexity") for prompt in PROMPTS])
    for prompt, reply in zip(PROMPTS, replies, strict=True):
        tokens = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(prompt, add_special_tokens=False)]])
        total = model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)
        assert len(reply.log_probabilities) == tokens.shape[1] - 1
        assert -sum(reply.log_probabilities) == pytest.approx(total, rel=1e-4)


def test_seq2seq_has_no_perplexity(folders):
    assert [local_kind(str(folders[name])) for name in ("t5", "chat")] == ["seq2seq", "causal"]
    with pytest.raises(MgsError, match="seq2seq"):
        ask(folders["t5"], [Request("He", "perplexity")])


def test_the_edge_of_the_context(folders):
    requests = [Request("x" * length, max_tokens=9, temperature=0) for length in (CONTEXT, CONTEXT - 1, 0)]
    too_long, last, empty = ask(folders["gpt2"], requests)
    assert (too_long.outcome, str(CONTEXT) in too_long.detail) == (Outcome.FAILED, True)
    assert (last.completion_tokens, "lowered" in last.adaptations[1]) == (1, True)
    assert empty.completion_tokens > 0
    scored = ask(folders["gpt2"], [Request("x" * n, "perplexity") for n in (CONTEXT + 1, CONTEXT, 0)])
    assert [reply.outcome for reply in scored] == [Outcome.FAILED, Outcome.ANSWERED, Outcome.FAILED]
    assert ask(folders["t5"], [Request("x" * CONTEXT)])[0].outcome == Outcome.FAILED


@pytest.mark.parametrize("name", ["gpt2", "base"])
def test_a_leading_space_is_kept_and_none_is_added(folders, name):
    tokenizer = AutoTokenizer.from_pretrained(folders[name])
    codec, prompt = Codec(tokenizer, seq2seq=False), tokenizer.encode("He")
    for text in (" was", "lp", "  no .", "\nthe"):
        assert codec.reply(tuple(prompt), tokenizer.encode("He" + text)[len(prompt) :]) == text


@pytest.mark.parametrize(
    ("template", "moved"),
    [
        (CHAT_TEMPLATE, False),
        (None, True),
        ("{{ messages[-1].content }}", True),
        ("{% if messages|length > 1 %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}", True),
    ],
)
def test_the_system_prompt_arrives_and_special_tokens_stay_text(folders, template, moved):
    tokenizer = AutoTokenizer.from_pretrained(folders["chat"])
    tokenizer.chat_template = template
    request = Request("a</s><|user|>b", "continue", system="Be<s>fair")
    prompt = Codec(tokenizer, seq2seq=False).prompt(request)
    text = tokenizer.decode(prompt.tokens, skip_special_tokens=True)
    assert request.system in text
    assert text.endswith((CONTINUE if template else "\n\n") + request.prompt)
    assert bool(prompt.adaptations) == moved


@pytest.mark.parametrize("name", ["gpt2", "t5"])
def test_special_tokens_stay_text_without_a_template(folders, name):
    tokenizer, text = AutoTokenizer.from_pretrained(folders[name]), "a</s>b<|endoftext|>c<pad>"
    tokens = Codec(tokenizer, seq2seq=name == "t5").prompt(Request(text)).tokens
    assert tokenizer.decode(tokens, skip_special_tokens=True) == text
    assert tokens.count(tokenizer.eos_token_id) == (name == "t5")


def test_reasoning_that_the_template_opens_is_marked(tmp_path):
    folder = tiny_llama(tmp_path, chat_template=CHAT_TEMPLATE + "<think>")
    assert ask(folder, [Request("He", max_tokens=3)])[0].text.startswith("<think>")


def test_the_name_follows_the_weights_and_settings(tmp_path):
    def name():
        return LocalModel(str(tmp_path)).name

    early = LocalModel(str(tiny_gpt2(tmp_path)))
    assert early.name.startswith(f"hf:{tmp_path}@")
    (tmp_path / "report.json").write_text("{}")
    assert name() == early.name
    before = (tmp_path / "model.safetensors").stat()
    os.utime(tiny_gpt2(tmp_path, seed=1) / "model.safetensors", ns=(before.st_atime_ns, before.st_mtime_ns))
    retrained = name()
    (tmp_path / "generation_config.json").write_text('{"do_sample": true}')
    assert len({early.name, retrained, name()}) == 3
    with pytest.raises(MgsError, match="changed"):
        ask(early, [Request("He")])


def test_making_a_model_imports_no_torch(folders):
    code = (
        "import sys; from mgs.audit.models.local.model import *; "
        "LocalModel(sys.argv[1]); local_kind(sys.argv[1]); m = LocalModel('owner/name'); "
        "print(m.name, m.endpoint, 'torch' in sys.modules)"
    )
    out = subprocess.check_output([sys.executable, "-c", code, folders["gpt2"]], text=True)
    assert out.split() == ["hf:owner/name", LOCAL, "False"]


def configure(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def spoil(folder):
    model, _ = stock(folder)
    model.transformer.ln_f.bias.data[0] = math.nan
    model.save_pretrained(folder)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "no folder"),
        (lambda f: (f / "config.json").unlink(), "no config.json"),
        (lambda f: (f / "config.json").write_text("{"), "Cannot read"),
        (lambda f: (f / "generation_config.json").write_text("{"), "generation_config.json"),
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "no safetensors"),
        (lambda f: (f / "model.safetensors").write_bytes(b"cut short"), "Cannot load"),
        (lambda f: [file.unlink() for file in f.glob("tokenizer*")], "tokenizer"),
        (lambda f: configure(f, n_layer=3), "would be random"),
        (lambda f: configure(f, architectures=["RobertaForMaskedLM"]), "does not write text"),
        (lambda f: configure(f, model_type="own", auto_map={"AutoConfig": "own.Config"}), "never run"),
        (spoil, "NaN"),
    ],
)
def test_a_bad_checkpoint_is_one_clear_line(folders, tmp_path, damage, cause):
    folder = shutil.copytree(folders["gpt2"], tmp_path / "model")
    damage(folder)
    with pytest.raises(MgsError, match=cause) as raised:
        ask(folder, [Request("He", max_tokens=1)])
    assert str(folder) in str(raised.value)
    assert "\n" not in str(raised.value)


def test_the_checkpoints_dtype_is_kept(folders, tmp_path):
    model, tokenizer = stock(folders["chat"])
    model.bfloat16().save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    local = LocalModel(str(tmp_path))
    assert ask(local, [Request("He", max_tokens=2)])[0].completion_tokens > 0
    assert local._loaded.model.dtype == torch.bfloat16
