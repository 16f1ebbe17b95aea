"""Between text and tokens, for base, chat and seq2seq models."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from mgs.audit.models.conversations import AS_TRANSCRIPT, Message, as_text, messages
from mgs.audit.models.local.model import first_line
from mgs.audit.models.protocol import Request
from mgs.errors import MgsError

Tokens = tuple[int, ...]

_OPENS_REASONING = ("<think>", "<|channel>thought")
_MARKS_REASONING = re.compile(r"think|channel|<\|message\|>", re.IGNORECASE)
_SYSTEM_MOVED = "The model has no system role, so the system prompt was put before the prompt."


@dataclass(frozen=True)
class Prompt:
    tokens: Tokens
    adaptations: tuple[str, ...] = ()


class Codec:
    """A special token that is spelled out in a prompt is always encoded as ordinary text."""

    def __init__(self, tokenizer: Any, seq2seq: bool) -> None:
        self._tokenizer = tokenizer
        self._seq2seq = seq2seq
        self._chats = bool(tokenizer.chat_template)
        self._spellings: dict[str, frozenset[Tokens]] = {}
        self.runs_on = not (seq2seq or self._chats)

    @property
    def has_vocabulary(self) -> bool:
        """False for the empty tokenizer that transformers makes where the files are missing."""
        return bool(self._decode(self.plain("a")).strip())

    @property
    def start(self) -> int:
        """The token before a text. A model without BOS has its texts separated by EOS."""
        for token in (self._tokenizer.bos_token_id, self._tokenizer.eos_token_id):
            if token is not None:
                return int(token)
        raise MgsError(f"The tokenizer of {self._tokenizer.name_or_path} needs a bos_token or an eos_token.")

    def plain(self, text: str) -> Tokens:
        return self._encode(text, add_special_tokens=False)

    def prompt(self, request: Request) -> Prompt:
        if self._chats:
            moved = (_SYSTEM_MOVED,) if request.system and not self._has_system_role else ()
            return Prompt(self._chat(messages(request, system_role=not moved)), moved)
        # A base model writes on from any prompt, without being asked to.
        text = as_text(replace(request, kind="chat") if self.runs_on else request)
        notes = (_SYSTEM_MOVED,) * bool(request.system) + (AS_TRANSCRIPT,) * bool(request.earlier)
        return Prompt(self._asked(text), notes)

    def reply(self, prompt: Tokens, written: Sequence[int]) -> str:
        if self.runs_on:
            return self._following(written)
        # Without the tag that the template opened, unfinished reasoning would pass for the answer.
        end = self._decode(prompt[-8:]).rstrip() if self._chats else ""
        return "".join(filter(end.endswith, _OPENS_REASONING)) + self._decode(written)

    def spellings(self, choice: str) -> frozenset[Tokens]:
        """The distinct token sequences for `choice` with and without a leading space."""
        if choice not in self._spellings:
            found = (self._spelling(space + choice.lstrip(" ")) for space in ("", " "))
            self._spellings[choice] = frozenset(filter(None, found))
        return self._spellings[choice]

    def _spelling(self, text: str) -> Tokens:
        """A sentencepiece tokenizer puts a space before a text, so this may have to follow another token."""
        for before in ("", "\n", "=", "0", "a"):
            tokens = self.plain(before + text)[len(self.plain(before)) :]
            if self._following(tokens) == text:
                return tokens
        return ()

    def _following(self, tokens: Sequence[int]) -> str:
        """The text of tokens in mid-passage. Decoded alone, they could lose their leading space."""
        return self._decode([*self._anchor, *tokens])[len(self._decode(self._anchor)) :]

    def _asked(self, text: str) -> Tokens:
        tokens = self._encode(text, add_special_tokens=True)
        if not self._seq2seq and tokens[-1:] == (self._tokenizer.eos_token_id,):
            tokens = tokens[:-1]  # A tokenizer that was set up for training closes the passage.
        return tokens or (self.start,)

    def _chat(self, conversation: list[Message]) -> Tokens:
        try:
            return self._templated(conversation)
        except TemplateError as error:
            raise MgsError(
                f"The chat template of {self._tokenizer.name_or_path} fails: {first_line(error)} Correct it."
            ) from error

    def _templated(self, conversation: list[Message]) -> Tokens:
        return tuple(
            self._tokenizer.apply_chat_template(
                conversation,
                add_generation_prompt=True,
                sanitize_control_tokens=True,
                return_dict=False,
            )
        )

    def _encode(self, text: str, add_special_tokens: bool) -> Tokens:
        tokenizer = self._tokenizer
        encoded = tokenizer(
            text,
            add_special_tokens=add_special_tokens,
            split_special_tokens=True,
            return_special_tokens_mask=True,
            verbose=False,
        )
        tokens: list[int] = []
        for token, added in zip(encoded["input_ids"], encoded["special_tokens_mask"], strict=True):
            if token in self._hidden and not added and token != tokenizer.unk_token_id:
                # T5's special tokens are also pieces of its ordinary vocabulary.
                tokens += tokenizer.convert_tokens_to_ids(list(tokenizer.convert_ids_to_tokens(token)))
            else:
                tokens.append(token)
        return tuple(tokens)

    def _decode(self, tokens: Sequence[int]) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return str(self._tokenizer.decode(shown, clean_up_tokenization_spaces=False))

    @cached_property
    def _has_system_role(self) -> bool:
        """Some templates refuse a system message, and some leave it out without a word."""
        try:
            return len({self._templated(messages(Request("a", system=system))) for system in "ab"}) == 2
        except TemplateError:
            return False

    @cached_property
    def _anchor(self) -> Tokens:
        return self.plain("a")

    @cached_property
    def _hidden(self) -> frozenset[int]:
        """The special tokens, but for the tags by which reasoning is told from the answer."""
        added = self._tokenizer.added_tokens_decoder.items()
        return frozenset(i for i, token in added if token.special and not _MARKS_REASONING.search(token.content))
