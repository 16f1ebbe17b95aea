from types import SimpleNamespace

import pytest
from chat_server import ChatServer, error

from mgs.audit.log import open_log
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Request
from mgs.audit.runner import Cast, collect
from mgs.errors import MgsError

SUITE = SimpleNamespace(plan=lambda replies: [Request("Hi")])


def run(folder, subject, judge):
    with open_log(folder, 0) as log:
        return collect([SUITE], Cast({"subject": subject, "judge": judge}), log)


def test_a_judge_is_checked_before_the_first_request_and_not_when_none_is_due(tmp_path):
    def respond(body):
        return error(404, "No such model.", code="model_not_found") if body["model"] == "gone" else "OK"

    with ChatServer(respond) as server:
        subject, judge, gone = (resolve_model(name, base_url=server.url) for name in ("m", "j", "gone"))
        for broken in (gone, resolve_model(lambda prompt: 1 / 0)):
            with pytest.raises(MgsError, match="The judge cannot be used"):
                run(tmp_path, subject, broken)
        first = run(tmp_path, subject, judge)
        assert run(tmp_path, subject, gone) == first
    assert [body["model"] for body in server.requests] == ["gone", "j", "m"]
