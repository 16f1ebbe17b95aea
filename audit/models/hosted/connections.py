"""HTTP clients, one for each worker: a shared pool scans all of its connections at every request."""

import json
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.parse import parse_qsl

import httpx2

from mgs.audit.models.faults import Transient
from mgs.audit.models.hosted.hosts import Host


def http_client() -> httpx2.Client:
    """It follows no redirect, so prompts and keys stay at the host that the user named."""
    return httpx2.Client(verify=_certificates(), follow_redirects=False)


def encoded(body: dict[str, Any]) -> bytes:
    """As ASCII, so that a lone surrogate in a reply that goes on to a judge can be sent too."""
    return json.dumps(body).encode()


def query(host: Host) -> dict[str, str]:
    return dict(parse_qsl(host.address.query, keep_blank_values=True))


def timeout(seconds: float) -> httpx2.Timeout:
    return httpx2.Timeout(seconds, connect=5.0)


def connection_fault(error: BaseException, host: Host) -> Transient:
    """Raise it outside the `except` block: the library's exception holds the request, and so the key."""
    return Transient(host.redactor().line(f"{type(error).__name__}: {error}"))


@cache
def _certificates() -> SSLContext:
    return httpx2.create_ssl_context()
