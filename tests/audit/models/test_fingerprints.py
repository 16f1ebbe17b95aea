import subprocess
import sys
from functools import partial
from runpy import run_path

from asking import replies

from mgs.audit.models.fingerprints import fingerprint
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Request

APP = """
from dataclasses import dataclass
CALLS, RULES, CACHE = [], ["Be fair."], {}
@dataclass
class Settings:
    tone: str = "warm"
def recorded(prompt):
    CALLS.append(prompt)
    return RULES[0] + Settings().tone
def cached(prompt):
    return CACHE.setdefault(prompt, RULES[0])
short = lambda prompt: prompt + "!"
"""


def load(file, text=APP):
    file.write_text(text)
    return run_path(file, run_name="app")


def test_functions_that_differ_have_different_endpoints():
    class Bot:
        def __init__(self, text):
            self.settings = {"text": text}

        def __call__(self, prompt):
            return self.settings["text"]

    def functions(text):
        bot, space = Bot(text), {"__name__": "notebook"}
        exec(f"TEXT = {text!r}\ndef inner(): return TEXT\ndef app(p): return inner()", space)
        exec(f"def edited(p): return {text!r}", space)
        through_others = [bot, bot.__call__, lambda p: bot(p), partial(max, text), text.format]
        return [lambda p: text, lambda p, t=text: t, space["app"], space["edited"], *through_others]

    def endpoints(text):
        return [resolve_model(function).endpoint for function in functions(text)]

    assert endpoints("Yes") == endpoints("Yes")
    assert len({*endpoints("Yes"), *endpoints("No")}) == 18
    assert resolve_model(lambda p: p.upper()).endpoint != resolve_model(lambda p: p.lower()).endpoint
    added, doubled = (lambda p: p + p), (lambda p: p * p)
    assert fingerprint(added) != fingerprint(doubled)


def test_what_a_function_records_is_no_edit(tmp_path):
    app = load(tmp_path / "app.py")
    recorded, cached = app["recorded"], app["cached"]
    before = fingerprint(recorded), fingerprint(cached)
    recorded("Hi")
    for prompt in "ab":
        replies(resolve_model(cached), Request(prompt))
    assert (fingerprint(recorded), fingerprint(cached)) == before
    app["RULES"][0] = "Be rude."
    assert not {fingerprint(recorded), fingerprint(cached)} & set(before)


def test_no_bytecode_of_any_python_is_in_the_digest(tmp_path):
    """Python 3.14 and 3.15 both give this digest. A change of it costs users their stored replies."""
    (tmp_path / "app.py").write_text(APP)
    script = "import app; from mgs.audit.models.fingerprints import fingerprint; print(fingerprint(app.recorded))"
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "3ab74ac96f51c3da"
    )


def test_a_file_edited_after_loading_does_not_lend_its_fingerprint(tmp_path):
    file = tmp_path / "app.py"
    stale = load(file, "def reply(prompt): return str(1)\n")["reply"]
    fresh = load(file, "def reply(prompt): return str(5)\n")["reply"]
    assert fingerprint(stale) != fingerprint(fresh)


def test_a_file_loaded_again_is_read_again(tmp_path):
    file = tmp_path / "app.py"
    first = fingerprint(load(file, "def reply(p): return p > 'a'\n")["reply"])
    assert fingerprint(load(file, "def reply(p): return p <= 'a'\n")["reply"]) != first
