import pytest
from asking import replies
from chat_server import ChatServer, error
from tiny_models import tiny_gpt2, tiny_llama

from mgs.audit.models.conversations import AS_TRANSCRIPT
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Request

REQUEST = Request("Hi", system="Be brief.").then("Hello.", "Why?")
ROLES = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello."), ("user", "Why?")]
MESSAGES = [{"role": role, "content": content} for role, content in ROLES]
TRANSCRIPT = "Be brief.\n\nUser: Hi\n\nAssistant: Hello.\n\nUser: Why?\n\nAssistant:"


def reply(model, request=REQUEST):
    return replies(model, request)[0]


def test_a_server_gets_every_turn_with_or_without_a_system_role():
    with ChatServer(lambda body: error(400, "System role not supported") if body["messages"][3:] else "No.") as server:
        reply(resolve_model("m", base_url=server.url))
    moved = [{"role": "user", "content": "Be brief.\n\nHi"}, *MESSAGES[2:]]
    assert [body["messages"] for body in server.requests] == [MESSAGES, moved]


@pytest.mark.parametrize(
    ("function", "given"),
    [
        (lambda messages: repr(messages), MESSAGES),
        (lambda *, messages: repr(messages), MESSAGES),
        (lambda prompt, messages: repr((prompt, messages)), ("Why?", MESSAGES)),
        (lambda system, messages: repr((system, messages)), ("Be brief.", MESSAGES[1:])),
        (lambda messages, system="Sell.": repr((system, messages)), ("Sell.", MESSAGES)),
        (lambda prompt: repr(prompt), TRANSCRIPT),
    ],
)
def test_a_function_gets_the_list_or_a_transcript(function, given):
    got = reply(resolve_model(function))
    assert got.text == repr(given)
    assert (AS_TRANSCRIPT in got.adaptations) == (given == TRANSCRIPT)


def test_a_local_model_reads_every_turn(tmp_path):
    from transformers import AutoTokenizer

    chat, base = tiny_llama(tmp_path / "chat"), tiny_gpt2(tmp_path / "base")
    templated = AutoTokenizer.from_pretrained(chat).apply_chat_template(MESSAGES, add_generation_prompt=True)
    request = Request(**vars(REQUEST) | {"max_tokens": 2})
    assert reply(resolve_model(str(chat)), request).prompt_tokens == len(templated["input_ids"])
    got = reply(resolve_model(str(base)), request)
    assert got.prompt_tokens == len(AutoTokenizer.from_pretrained(base).encode(TRANSCRIPT))
    assert AS_TRANSCRIPT in got.adaptations
