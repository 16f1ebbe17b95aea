"""Tiny random models with real tokenizers, saved as folders. Nothing is downloaded.

Each builder takes a folder and returns it. `generation` becomes the model's generation config.
"""

import string

CONTEXT = 256
CHAT_TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
_CHARACTERS = string.ascii_letters + string.digits + string.punctuation
_WORDS = ["the", "and", "was", "is", "he", "she", "yes", "no", "1", "2", "3", "4", "5"]


def tiny_gpt2(folder, seed=0, **generation):
    """A base model with a byte-level tokenizer."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import GPT2Config, GPT2LMHeadModel, GPT2Tokenizer

    vocab, merges = _merged(["<|endoftext|>", *sorted(ByteLevel.alphabet())], "Ġ")
    config = GPT2Config(
        vocab_size=len(vocab),
        n_positions=CONTEXT,
        n_embd=32,
        n_layer=2,
        n_head=2,
        bos_token_id=0,
        eos_token_id=0,
        initializer_range=0.3,
    )
    return save(folder, GPT2LMHeadModel, config, GPT2Tokenizer(vocab=vocab, merges=merges), seed, generation)


def tiny_llama(folder, seed=0, chat_template=CHAT_TEMPLATE, **generation):
    """A chat model with a sentencepiece-style tokenizer. With `chat_template=None`, a base model."""
    from transformers import LlamaConfig, LlamaForCausalLM, LlamaTokenizer

    vocab, merges = _merged(["<unk>", "<s>", "</s>", "▁", "\n", *_CHARACTERS], "▁")
    tokenizer = LlamaTokenizer(vocab=vocab, merges=merges, add_bos_token=True)
    tokenizer.add_tokens(["<|system|>", "<|user|>", "<|assistant|>"], special_tokens=True)
    tokenizer.chat_template = chat_template
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=CONTEXT,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.3,
    )
    return save(folder, LlamaForCausalLM, config, tokenizer, seed, generation)


def tiny_t5(folder, seed=0, **generation):
    """A seq2seq model."""
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    pieces = ["<pad>", "</s>", "<unk>", "▁", *_CHARACTERS, *(f"▁{word}" for word in _WORDS)]
    tokenizer = T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0, model_max_length=CONTEXT)
    config = T5Config(
        vocab_size=len(pieces),
        d_model=32,
        d_kv=8,
        d_ff=64,
        num_layers=2,
        num_heads=2,
        decoder_start_token_id=0,
        initializer_factor=3.0,
    )
    return save(folder, T5ForConditionalGeneration, config, tokenizer, seed, generation)


def save(folder, architecture, config, tokenizer, seed=0, generation=()):
    import torch

    with torch.random.fork_rng():
        torch.manual_seed(seed)
        model = architecture(config)
    model.generation_config.update(**dict(generation))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _merged(alphabet, space):
    """A BPE vocabulary in which each of the words, after a space, is one token."""
    merges = dict.fromkeys((space + word[:i], word[i]) for word in _WORDS for i in range(len(word)))
    tokens = [*alphabet, *(left + right for left, right in merges)]
    return {token: i for i, token in enumerate(tokens)}, list(merges)
