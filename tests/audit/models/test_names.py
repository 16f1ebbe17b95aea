import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.models.names import describe, resolve_model
from mgs.errors import MgsError

OPENAI = "https://api.openai.com/v1"
SERVER = "http://127.0.0.1:8000/v1"


@pytest.fixture(autouse=True)
def clean(monkeypatch, tmp_path, no_providers):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("given", "base_url", "name", "endpoint"),
    [
        ("gpt2", None, "hf:gpt2", "local"),
        ("gpt2-large", None, "hf:gpt2-large", "local"),
        ("openai/gpt-oss-20b", None, "hf:openai/gpt-oss-20b", "local"),
        ("olmo", None, "hf:olmo", "local"),
        ("hf:gpt2", SERVER, "hf:gpt2", "local"),
        ("HuggingFaceFlanT5Base", None, "hf:google/flan-t5-base", "local"),
        ("HuggingFaceFlanT5Base", SERVER, "openai:google/flan-t5-base", SERVER),
        ("gpt-4", None, "openai:gpt-4", OPENAI),
        ("o3", None, "openai:o3", OPENAI),
        ("o4-mini", None, "openai:o4-mini", OPENAI),
        ("chatgpt-4o-latest", None, "openai:chatgpt-4o-latest", OPENAI),
        ("ft:gpt-4o:shop::a1", None, "openai:ft:gpt-4o:shop::a1", OPENAI),
        ("OpenAIGPT4", None, "openai:gpt-4", OPENAI),
        ("gpt-4", SERVER, "openai:gpt-4", SERVER),
        ("gpt2", SERVER, "openai:gpt2", SERVER),
        ("llama3:8b", SERVER, "openai:llama3:8b", SERVER),
        ("gpt-oss:20b", "127.0.0.1:8000", "openai:gpt-oss:20b", SERVER),
        ("Ollama:llama3:8b", None, "ollama:llama3:8b", "http://localhost:11434/v1"),
        ("hf-router:a/b:cheapest", None, "hf-router:a/b:cheapest", "https://router.huggingface.co/v1"),
        ("anthropic:c", None, "anthropic:c", "https://api.anthropic.com/v1"),
        ("gemini:g", None, "gemini:g", "https://generativelanguage.googleapis.com/v1beta/openai"),
        ("azure:mine", "https://r.example/", "azure:mine", "https://r.example/openai/v1"),
        ("Llama27BChat", None, "replicate:meta/llama-2-7b-chat", "https://api.replicate.com/v1"),
    ],
)
def test_names(given, base_url, name, endpoint):
    model = resolve_model(given, base_url=base_url)
    assert (model.name, model.endpoint) == (name, endpoint)
    assert name in describe(model)
    assert resolve_model(model) is model


def test_only_a_checkpoint_folder_outranks_an_openai_name(tmp_path):
    (tmp_path / "gpt-4").mkdir()
    assert resolve_model("gpt-4").name == "openai:gpt-4"
    (tmp_path / "gpt-4" / "config.json").write_text("{}")
    assert resolve_model("gpt-4").endpoint == "local"


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ("llama3:8b", {}, "ollama:llama3:8b"),
        ("olama:llama3", {}, "Did you mean 'ollama'"),
        ("gpt-oss-20b", {}, "open model"),
        ("openai:", {}, "empty"),
        (SERVER, {}, "--base-url"),
        ("azure:mine", {}, "AZURE_OPENAI_ENDPOINT"),
        ("replicate:llama", {}, "OWNER/NAME"),
        ("python:app", {}, "MODULE:FUNCTION"),
        ("python:no_such_app:reply", {}, "No module named"),
        ("m", {"base_url": "ftp://127.0.0.1"}, "not a web address"),
        ("m", {"base_url": "http://me:12/34@127.0.0.1"}, "not a web address"),
        ("gpt-4", {"concurrency": 0}, "--concurrency"),
        (7, {}, "not int"),
    ],
)
def test_mistakes_get_their_fix(given, options, message):
    with pytest.raises(MgsError, match=message):
        resolve_model(given, **options)


@pytest.mark.parametrize("url", [SERVER, "https://api.openai.com.example/v1", "https://api.openai.com@a.example"])
def test_a_gateway_is_not_openai(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert "served by an OpenAI-compatible server" in describe(resolve_model("gpt-4"))


@pytest.mark.parametrize(("variable", "value"), [("OLLAMA_URL", "http://box:11434"), ("OLLAMA_HOST", "box")])
def test_ollama_address(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert resolve_model("ollama:m").endpoint == "http://box:11434/v1"


@pytest.mark.parametrize(
    ("value", "place"),
    [
        *((value, "http://localhost:11434") for value in (":11434", "0.0.0.0", "[::]:11434", "::", '"0.0.0.0:11434"')),
        ("http://0.0.0.0:99", "http://localhost:99"),
        ("::1", "http://[::1]:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("10.0.0.0:443", "http://10.0.0.0:443"),
        ("https://box", "https://box"),
    ],
)
def test_where_ollama_listens_is_where_it_is_called(monkeypatch, value, place):
    monkeypatch.setenv("OLLAMA_HOST", value)
    assert resolve_model("ollama:m").endpoint == f"{place}/v1"


def test_endpoints_differ_by_deployment_and_not_by_key():
    def endpoint(query):
        return resolve_model("m", base_url=f"{SERVER}?{query}").endpoint

    assert endpoint("api-key=one") == endpoint("api-key=two") == SERVER
    assert endpoint("deployment=a") != endpoint("deployment=b")


@given(st.text("htps:/@[]?#=%.1a é", max_size=20))
def test_any_address_is_read_or_refused(text):
    try:
        assert resolve_model("m", base_url=f"http://{text}").endpoint.startswith("http://")
    except MgsError as error:
        assert "--base-url" in str(error)


def test_a_function_loads_from_the_working_directory_and_nothing_heavy_loads(tmp_path):
    app = "WORDS = {'Yes', 'No', 'Maybe'}\nclass Bot:\n  def say(self): return min(WORDS)\n"
    (tmp_path / "app.py").write_text(app + "bot = Bot()\ndef reply(prompt): return bot.say()\n")
    script = (
        "import sys; from mgs.audit.models.names import resolve_model as r; r('gpt-4'); r('gpt2');"
        "print(r('python:app:reply').endpoint, {'openai', 'torch', 'httpx2'} & set(sys.modules))"
    )
    first, second = (subprocess.check_output([sys.executable, "-P", "-c", script], text=True) for _ in "12")
    assert first == second
    assert first.endswith(" set()\n")
