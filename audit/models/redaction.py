"""Keep keys out of replies, errors and logs."""

import logging
import os
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

MASK = "[hidden]"
_KEY_VARIABLE = re.compile(r"^API_KEY_|(^|_)(KEY|TOKEN|SECRET|PASSWORD)$")
_LOGGERS = ("httpx2", "httpcore2.http11", "httpcore2.connection", "openai._base_client")


class Redactor:
    """Hides the given secrets, and the long values of environment variables that are named like keys."""

    def __init__(self, secrets: Iterable[str]) -> None:
        ambient = [value.strip() for name, value in os.environ.items() if _KEY_VARIABLE.search(name)]
        ambient += re.findall(r"[^\s:]+$", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.MULTILINE)
        found = {*filter(None, secrets), *(value for value in ambient if len(value) >= 16)}
        self._forms = forms = {
            form for secret in found for form in (secret, quote(secret), quote_plus(secret), secret.replace("/", r"\/"))
        }
        self._long = sorted((form for form in forms if len(form) >= 8), key=len, reverse=True)
        self._short = [re.compile(rf"(?<!\w){re.escape(form)}(?!\w)") for form in forms if len(form) < 8]

    def __call__(self, text: str) -> str:
        """For a model's words. A placeholder key such as `no` or `EMPTY` must not change an answer."""
        for secret in self._long:
            text = text.replace(secret, MASK)
        return text

    def line(self, message: str) -> str:
        """For what a service or an exception says: one short line, without even the shortest key."""
        message = " ".join(self._without_any(message).split())
        return message if len(message) <= 400 else f"{message[:400]}..."

    def guard_logs(self) -> None:
        """The HTTP libraries log whole URLs and the headers of replies.

        The filter stays, because a request that Ctrl-C abandoned is logged when it ends.
        """
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._without_any(record.getMessage()), None
        return True

    def __eq__(self, other: object) -> bool:
        """A logger takes equal filters only once."""
        return isinstance(other, Redactor) and self._forms == other._forms

    def _without_any(self, message: str) -> str:
        message = self(message)
        for secret in self._short:
            message = secret.sub(MASK, message)
        return message
