"""A quicker way to make the copy of the history that ADK makes for each request.

ADK's goes through `model_copy`, and takes a seventh of a short turn. The result is the same.
"""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from google.adk.flows.llm_flows.context import _contents
from google.genai import types
from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)

_is_ours: ContextVar[bool] = ContextVar("filrouge_quick_copies", default=False)
_copy_as_adk_does = _contents._copy_content_for_request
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


_contents._copy_content_for_request = _copy_content


@contextlib.contextmanager
def quick_history_copies() -> Iterator[None]:
    """Any other run is left as it was."""
    token = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(token)
