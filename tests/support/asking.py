"""Ask a model directly, with no suite and no log."""

from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Request


def replies(model, *requests):
    got = {}
    model.answer(requests, got.__setitem__)
    return [got[request] for request in requests]


def ask(url, count=1, model="m", concurrency=None, got=None, **settings):
    """The replies to the prompts "0", "1" and so on. `got` receives each as it comes."""
    got = [] if got is None else got
    requests = [Request(str(i), **settings) for i in range(count)]
    model = resolve_model(model, base_url=url, concurrency=concurrency)
    model.answer(requests, lambda request, reply: got.append((int(request.prompt), reply)))
    assert sorted(i for i, _ in got) == list(range(count))
    return [reply for _, reply in sorted(got)]
