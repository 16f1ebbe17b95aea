"""What can go wrong with one attempt at a request."""


class Fault(Exception):
    """This attempt got no reply. The message is one line, free of keys."""


class Transient(Fault):
    """The same request may succeed later."""


class Busy(Transient):
    """The server wants fewer requests. `wait` is the pause that it named, in seconds."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class Rejected(Fault):
    """The same request would fail again."""


class Filtered(Fault):
    """A content filter blocked the prompt."""
