"""A base URL as people write it, and the form of it that is safe to show."""

import re
from base64 import b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, unquote, urlsplit

from mgs.audit.models.redaction import Redactor
from mgs.errors import MgsError

_SECRET_NAME = re.compile("key|token|secret|sig|auth|pass|code|credential", re.IGNORECASE)
_KEY_SHAPE = re.compile(r"(sk[-_]|hf_|r8_|gsk_|AIza).{6,}|.*(?=[a-zA-Z]*\d)[a-zA-Z\d]{20,}.*")


class Address:
    """`bases` are the forms to try, with and without /v1. `shown` has no credentials, and names the endpoint.

    Any other part that could be a key is shown as a digest, so that two deployments still differ.
    """

    def __init__(self, url: str, source: str, default_path: str = "/v1") -> None:
        url = url.strip()
        if re.match(r"(localhost|127\.0\.0\.1)(/|$)|[\w.-]+:(?!443\b)\d+(/|$)", url):
            url = f"http://{url}"
        if not _is_valid(url):  # The message leaves it out, since it may hold a key.
            raise MgsError(f"{source} is not a web address. Write it like http://localhost:8000/v1.")
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
        path = re.sub("/+", "/", parts.path).rstrip("/")
        self.responses_api = path.endswith("/responses")
        path = re.sub("/(chat/completions|responses)$", "", path or default_path)
        other = path.removesuffix("/v1") if path.endswith("/v1") else f"{path}/v1"
        self.bases = (origin + path, origin + other)
        self.query = parts.query

        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        basic = b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        self.basic_authorization = basic and f"Basic {basic}"

        known = Redactor([])
        hidden = [part for part in path.split("/") if _KEY_SHAPE.fullmatch(part) or known(part) != part]
        pairs = parse_qsl(parts.query, keep_blank_values=True)
        values = [value or name for name, value in pairs if name != "api-version"]
        self.secrets = (password or user, basic, *hidden, *values)
        path = "/".join(_digest(part) if part in hidden else part for part in (path or default_path).split("/"))
        settings = [pair for pair in pairs if not _SECRET_NAME.search(pair[0])]
        self.shown = origin + path + (f"?{_digest(repr(settings))}" if settings else "")

    def __repr__(self) -> str:
        return f"Address({self.shown!r})"


def _is_valid(url: str) -> bool:
    try:
        parts = urlsplit(url)
        # An @ further on means that a password holds a / or a #, and its start was taken for the host.
        torn = "@" in parts.fragment or bool(re.search("[^/]@", parts.path))
        plain = url.isprintable() and " " not in url and not torn
        host = (parts.hostname or "").encode("idna")
        return plain and parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        return False


def _digest(text: str) -> str:
    return f"[{sha256(text.encode()).hexdigest()[:8]}]"
