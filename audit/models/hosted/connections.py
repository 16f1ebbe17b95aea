"""HTTP clients, one for each worker: a shared pool scans all of its connections at every request."""

import json
import socket
from contextlib import suppress
from functools import cache
from ssl import SSLContext
from threading import Event, Timer
from typing import Any
from urllib.parse import parse_qsl

import httpx2

from mgs.audit.models.faults import Transient
from mgs.audit.models.hosted.hosts import Host


class _Punctual(httpx2.Client):
    """The read timeout is a deadline for the whole exchange. In httpx2 it starts anew with every byte."""

    _socket: socket.socket | None = None

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        seconds, late = request.extensions["timeout"]["read"], Event()
        request.extensions["trace"] = self._note_socket
        timer = Timer(seconds, self._hang_up, [late])
        timer.daemon = True
        timer.start()
        try:
            response = super().send(request, **options)
        except httpx2.RequestError as error:
            if not late.is_set() and not isinstance(error, httpx2.ReadTimeout):
                raise
        else:
            if not late.is_set():
                return response
        finally:
            timer.cancel()
        raise httpx2.ReadTimeout(
            f"no whole reply within {round(seconds, 1):g} s; MGS_TIMEOUT sets this", request=request
        )

    def _note_socket(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")

    def _hang_up(self, late: Event) -> None:
        late.set()
        if self._socket:
            with suppress(OSError):  # It is closed already.
                self._socket.shutdown(socket.SHUT_RDWR)


def http_client() -> httpx2.Client:
    """It follows no redirect, so prompts and keys stay at the host that the user named."""
    return _Punctual(verify=_certificates(), follow_redirects=False)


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
