"""Gives each call a private view of the state, and notes what it reads."""

import copy
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from filrouge.events.deltas import Writes
from filrouge.events.values import decode_value, encode_value, is_temp
from filrouge.store import ABSENT, StoredKey

GONE: Any = object()


class CallView:
    """A snapshot of the state, under one call's own writes."""

    def __init__(self, state: "GuardedState", stored: Mapping[str, StoredKey]) -> None:
        self.state = state
        self.values: dict[str, Any] = {}
        self.reads: dict[str, int] = {}
        self.committed = False
        self._handed: dict[str, tuple[object, str]] = {}
        self.refresh(stored)

    def refresh(self, stored: Mapping[str, StoredKey]) -> None:
        self._stored = dict(stored)
        self._shared = dict(dict.items(self.state))
        self._unflushed = set(self.state.unflushed)

    def keys(self) -> list[str]:
        return [key for key in self._shared | self.values if self.values.get(key) is not GONE]

    def read(self, key: str) -> Any:
        if key not in self.values:
            self.values[key] = self._first_read(key)
        return self.values[key]

    def _first_read(self, key: str) -> Any:
        value = self._shared.get(key, GONE)
        if not isinstance(key, str):
            return GONE
        if is_temp(key):
            return _private_copy(value)
        known = self._stored.get(key, ABSENT)
        self.reads[key] = known.version
        text = known.text
        if key in self._unflushed:
            text = None if value is GONE else encode_value(key, value)
        if text is None:
            return GONE
        value = decode_value(text)
        if isinstance(value, dict | list):
            self._handed[key] = value, text
        return value

    def changed_in_place(self) -> Writes:
        """ADK notices most of these, but drops one that has no exact JSON form."""
        texts = (
            (key, encode_value(key, value), before)
            for key, (value, before) in self._handed.items()
            if self.values.get(key) is value
        )
        return {key: text for key, text, before in texts if text != before}


def _private_copy(value: Any) -> Any:
    """Copy plain containers only: a temp: value may be a client or a connection."""
    if type(value) is dict:
        return {key: _private_copy(item) for key, item in value.items()}
    return list(map(_private_copy, value)) if type(value) is list else value


current_view: ContextVar[CallView | None] = ContextVar("filrouge_view", default=None)


class GuardedState(dict[str, Any]):
    """`session.state`. Inside a call it is that call's view; elsewhere, an ordinary dict."""

    def __init__(self, values: Mapping[str, Any], run: object) -> None:
        super().__init__(values)
        self.run = run
        self.unflushed: dict[str, Any] = {}  # written by a callback or node, in no event yet
        self.superseded: Writes = {}  # unflushed writes that a committed call has overwritten

    def _view(self) -> CallView | None:
        view = current_view.get()
        return view if view and view.state is self and not view.committed else None

    def get(self, key: str, default: Any = None) -> Any:
        value = view.read(key) if (view := self._view()) else super().get(key, GONE)
        return default if value is GONE else value

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key, GONE)) is GONE:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key, GONE) is not GONE

    def __setitem__(self, key: str, value: Any) -> None:
        if view := self._view():
            view.values[key] = value
            return
        self.unflushed[key] = value
        self.superseded.pop(key, None)
        if value is GONE:
            super().pop(key, None)
        else:
            super().__setitem__(key, value)

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def pop(self, key: str, default: Any = GONE) -> Any:
        value = self[key] if default is GONE else self.get(key, default)
        self[key] = GONE
        return value

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, value in dict(*args, **kwargs).items():
            self[key] = value

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    # Without its own __iter__, `dict(state)` would copy the shared values and bypass the view.
    def __iter__(self) -> Iterator[str]:
        return iter(list(self.keys()))

    def keys(self) -> Any:
        return dict.fromkeys(view.keys()).keys() if (view := self._view()) else super().keys()

    def copy(self) -> dict[str, Any]:
        return {key: value for key in self if (value := self.get(key, GONE)) is not GONE}

    def items(self) -> Any:
        return self.copy().items()

    def values(self) -> Any:
        return self.copy().values()

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, Any]:
        return copy.deepcopy(self.copy(), memo)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.copy(),)


class BoundState(GuardedState):
    """A call's view behind its own context: an executor's thread inherits no context variable."""

    def __init__(self, view: CallView) -> None:
        self._bound = view

    def _view(self) -> CallView:
        return self._bound
