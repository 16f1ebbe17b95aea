"""Flan-T5 small writes passages whose lengths differ widely, so most rows finish early."""

from dataclasses import replace

from benchmarks.generation import passages, sides
from mgs.audit.models.conversations import as_text


def asked():
    (requests,) = passages().values()
    chats = [replace(each, prompt=as_text(each), kind="chat", max_tokens=80) for each in requests[::2]]
    return {f"{len(chats)} passages": chats}


SIDES = sides(lambda arguments: "google/flan-t5-small", asked)
