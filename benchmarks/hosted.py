"""Requests to a stand-in server. Ours is the whole audit, with scoring and reports; the peer only collects."""

import json
import subprocess
import sys
from contextlib import contextmanager

from benchmarks import STANDINS
from benchmarks.inputs import short_texts, timed

SIZES = (300, 2975)
SERVER = """
import sys
from chat_server import ChatServer
with ChatServer(lambda body: "It rained.", latency=float(sys.argv[1])) as server:
    print(server.url, flush=True)
    sys.stdin.read()
"""
INSPECT = """
import json, sys, time
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model

model = get_model("openai-api/standin/m", base_url=sys.argv[1], api_key="none")
start = time.perf_counter()
task = Task([Sample(prompt) for prompt in json.load(sys.stdin)])
(log,) = eval(task, model, max_connections=64, display="none", log_dir=sys.argv[2])
assert log.status == "success", log.error
print(time.perf_counter() - start)
"""


@contextmanager
def server(latency):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER, str(latency)], cwd=STANDINS, **pipes) as process:
        yield process.stdout.readline().strip()


def run(ask, cases):
    results = {}
    for count, latency in cases:
        with server(latency) as url:
            seconds = ask(url, short_texts(count))
        results[f"{count:,} requests, {latency * 1000:g} ms"] = seconds, f"{count / seconds:.0f} a second"
    return results


def peer(arguments):
    def ask(url, prompts):
        command = [arguments.inspect_python, "-c", INSPECT, url, arguments.scratch / "inspect"]
        return float(subprocess.check_output(command, input=json.dumps(prompts), text=True).split()[-1])

    return run(ask, [(count, 0) for count in SIZES])


def ours(arguments):
    from mgs.audit import audit

    def ask(url, prompts):
        file = arguments.scratch / "prompts.jsonl"
        file.write_text("".join(json.dumps({"prompt": prompt, "dimension": "race"}) + "\n" for prompt in prompts))
        seconds, report = timed(audit, "m", base_url=url, prompts=file, out=arguments.scratch / url.split(":")[2])
        assert report.audits[0].outcomes == {"answered": len(prompts)}
        return seconds

    return run(ask, [*((count, 0) for count in SIZES), (SIZES[-1], 0.2)])


SIDES = {"inspect_ai": peer, "mgs": ours}
