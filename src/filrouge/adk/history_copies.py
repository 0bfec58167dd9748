"""A quicker way to the copy of the history that ADK makes for each request, with the same result.

ADK goes through the events a dozen times, and copies with `model_copy`: a quarter of a short turn.
"""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from google.adk.events import Event
from google.adk.flows.llm_flows.context import _contents
from google.genai import types
from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)

_is_ours: ContextVar[bool] = ContextVar("filrouge_quick_copies", default=False)
_copy_as_adk_does = _contents._copy_content_for_request
_get_as_adk_does = _contents._get_contents
_put = object.__setattr__


def _copied(model: M, changes: dict[str, Any]) -> M:
    if model.__pydantic_private__ is not None or model.__pydantic_extra__ is not None:
        return model.model_copy(update=changes)
    copy = object.__new__(type(model))
    _put(copy, "__dict__", model.__dict__ | changes)
    _put(copy, "__pydantic_fields_set__", model.__pydantic_fields_set__.union(changes))
    _put(copy, "__pydantic_extra__", None)
    _put(copy, "__pydantic_private__", None)
    return copy


def _copy_content(content: types.Content, *, strip_client_function_call_ids: bool) -> types.Content:
    if not (_is_ours.get() and content.parts):
        return _copy_as_adk_does(
            content, strip_client_function_call_ids=strip_client_function_call_ids
        )
    parts = []
    for part in content.parts:
        changes = {}
        for name in ("function_call", "function_response") * strip_client_function_call_ids:
            item = part.__dict__[name]
            if item is not None and (item.id or "").startswith(
                _contents.AF_FUNCTION_CALL_ID_PREFIX
            ):
                changes[name] = _copied(item, {"id": None})
        parts.append(_copied(part, changes))
    return _copied(content, {"parts": parts})


def _plain_dialogue(events: list[Event], agent_name: str) -> list[types.Content] | None:
    """The events' contents, if ADK would neither drop, move nor reword any of them.

    That is a user and one agent, whose calls are each answered by the next event.
    """
    contents: list[types.Content] = []
    waiting: list[str | None] = []
    for event in events:
        content, actions, is_users = event.content, event.actions, event.author == "user"
        if (
            not (content and content.role and content.parts)
            or (event.node_info.path if is_users else event.author != agent_name)
            or event.branch
            or event.isolation_scope is not None
            or event.live_session_id
            or actions.rewind_before_invocation_id
            or actions.compaction
        ):
            return None
        calls: list[str] = []
        answers: list[str] = []
        is_visible = False
        for part in content.parts:
            call, answer = part.function_call, part.function_response
            if either := call or answer:
                is_adks = (either.name or "").startswith("adk_")
                if is_adks or is_users or not either.id or (call and answer):
                    return None
                (calls if call else answers).append(either.id)
            is_visible = is_visible or bool(either or (part.text and not part.thought))
        if not is_visible or answers != waiting or (calls and answers):
            return None
        waiting = [*calls]
        contents.append(content)
    return None if waiting else contents


def _get_contents(
    current_branch: str | None, events: list[Event], agent_name: str = "", **options: Any
) -> list[types.Content]:
    is_whole = options.get("isolation_scope") is None and not options.get("is_single_turn")
    if _is_ours.get() and is_whole and (contents := _plain_dialogue(events, agent_name)):
        strip = not options.get("preserve_function_call_ids")
        return [_copy_content(each, strip_client_function_call_ids=strip) for each in contents]
    return _get_as_adk_does(current_branch, events, agent_name, **options)


_contents._copy_content_for_request = _copy_content
_contents._get_contents = _get_contents


@contextlib.contextmanager
def quick_history_copies() -> Iterator[None]:
    """Any other run is left as it was."""
    token = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(token)
