"""Checks what a caller gives to `ConversationRunner`, before anything is stored."""

from collections.abc import Collection, Mapping
from typing import Any

from google.genai import types

from filrouge.conversation.idempotency import MESSAGE
from filrouge.conversation.pending import KINDS
from filrouge.errors import InvalidInput
from filrouge.events.deltas import writes_in
from filrouge.events.values import check_name

Message = str | types.Content


def _is_count(value: object, least: int) -> bool:
    return type(value) is int and value >= least


def check_type(name: str, value: object, kind: type) -> None:
    if value is not None and not isinstance(value, kind):
        raise InvalidInput(f"`{name}` is a {kind.__name__}, not {type(value).__name__}.")


def check_timeout(seconds: object) -> None:
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise InvalidInput(f"`timeout_seconds` is None or 0 or more, not {seconds!r}.")


def check_limits(on_busy: object, window_events: object, context_tokens: object) -> None:
    if on_busy not in ("queue", "refuse"):
        raise InvalidInput(f'`on_busy` is "queue" or "refuse", not {on_busy!r}.')
    if window_events not in (None, "auto") and not _is_count(window_events, 0):
        raise InvalidInput(f'`window_events` is "auto", None, or 0 or more, not {window_events!r}.')
    if context_tokens is not None and not _is_count(context_tokens, 1):
        raise InvalidInput(f"`context_tokens` is None or 1 or more, not {context_tokens!r}.")


def check_kinds(name: str, kinds: object) -> None:
    if kinds is not None and not (
        isinstance(kinds, Collection)
        and not isinstance(kinds, str)
        and all(k in KINDS for k in kinds)
    ):
        raise InvalidInput(f"{name} is a list among {', '.join(KINDS)}; not {kinds!r:.80}.")


def checked_delta(state_delta: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    check_type("state_delta", state_delta, Mapping)
    writes_in(state_delta or {})
    return state_delta


def namespaced(message_id: str | None) -> str | None:
    """Answers have ids of their own, which no caller's id may be mistaken for."""
    return None if message_id is None else MESSAGE + check_name("message id", message_id)


def as_content(message: Message) -> types.Content:
    if isinstance(message, str):
        message = types.Content(parts=[types.Part(text=message)] if message.strip() else [])
    if not isinstance(message, types.Content):
        raise InvalidInput(f"A message is text or a Content, not {type(message).__name__}.")
    if not message.parts:
        raise InvalidInput("The message is empty.")
    # A copy, because guards redact in place.
    return types.Content(role="user", parts=[part.model_copy(deep=True) for part in message.parts])
