"""Gives each call a private view of the state, and notes what it reads."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

from filrouge.errors import InvalidState
from filrouge.events.deltas import Writes
from filrouge.events.values import decode_value, encode_value, is_plain, is_temp
from filrouge.store import ABSENT, LazyState, StoredKey

GONE: Any = object()

_IMMUTABLE = (str, int, float, type(None))


class _Copy(NamedTuple):
    """A value that a call may change in place, with its JSON text and the object that it copies."""

    value: Any
    text: str
    source: Any


class CallView:
    """A snapshot of the state, under one call's own writes."""

    def __init__(
        self,
        state: "GuardedState",
        temp: dict[str, Any],
        stored: dict[str, StoredKey],
        on_read: Callable[[str], None],
    ) -> None:
        self.state, self.temp = state, temp
        self.values: dict[str, Any] = {}
        self.assigned: set[str] = set()
        self.reads: dict[str, int] = {}
        self.committed = False
        self._on_read = on_read
        self._copies: dict[str, _Copy] = {}
        self._temp_before: dict[str, Any] = {}
        self._latest = stored
        self.refresh()

    def refresh(self) -> None:
        self._stored = self._latest.copy()

    def keys(self) -> list[str]:
        names = dict.fromkeys([*_keys_in(self.state, self.temp), *self.values])
        return [key for key in names if self.values.get(key) is not GONE]

    def read(self, key: str) -> Any:
        self._on_read(key)
        if key not in self.values:
            self.values[key] = self._first_read(key)
        return self.values[key]

    def _first_read(self, key: str) -> Any:
        if not isinstance(key, str):
            return GONE
        shared = dict.get(self.temp if is_temp(key) else self.state, key, GONE)
        if is_temp(key):
            self._temp_before[key] = _private_copy(shared)
            return _private_copy(shared)
        known = self._stored.get(key, ABSENT)
        self.reads[key] = known.version
        if type(shared) is StoredKey or self._latest.get(key, ABSENT).version != known.version:
            if known.text is None:
                return GONE
            value, text, shared = decode_value(known.text), known.text, None
        elif shared is GONE or isinstance(shared, _IMMUTABLE):
            return shared
        else:  # someone may have changed it in place, or given it a type that JSON lacks
            try:
                text = encode_value(key, shared)
            except InvalidState:  # put straight into `session.state`, for this turn only
                return _private_copy(shared)
            value = _private_copy(shared, copy.deepcopy)
        if not isinstance(value, _IMMUTABLE):
            self._copies[key] = _Copy(value, text, shared)
        return value

    def changed_in_place(self) -> Writes:
        texts = (
            (key, encode_value(key, handed.value), handed.text)
            for key, handed in self._copies.items()
            if self.values.get(key) is handed.value
        )
        return {key: text for key, text, before in texts if text != before}

    def temp_changed_in_place(self) -> dict[str, Any]:
        return {
            key: self.values[key]
            for key, before in self._temp_before.items()
            if key not in self.assigned and _differs(self.values[key], before)
        }

    def objects_to_share(self, writes: Writes) -> dict[str, Any]:
        """Once `writes` are committed, what the rest of the turn sees in place of their JSON."""
        shared = {}
        for key, text in writes.items():
            value, handed = self.values.get(key, GONE), self._copies.get(key)
            if text is None or value is GONE:
                continue
            if not is_plain(value):
                with contextlib.suppress(TypeError):  # it cannot be copied
                    shared[key] = _private_copy(value, copy.deepcopy)
            elif handed and handed.value is value and self.state.follow(key, handed.source, text):
                shared[key] = handed.source
        return shared


def _keys_in(state: dict[str, Any], temp: dict[str, Any]) -> list[str]:
    if temp is state:
        return list(dict.keys(state))
    return [*(k for k in dict.keys(state) if not is_temp(k)), *filter(is_temp, dict.keys(temp))]


def _private_copy(value: Any, other: Callable[[Any], Any] = lambda value: value) -> Any:
    """By default only plain containers are copied: a temp: value may be a connection."""
    if type(value) is dict:
        return {key: _private_copy(item, other) for key, item in value.items()}
    if type(value) is list:
        return [_private_copy(item, other) for item in value]
    return value if isinstance(value, _IMMUTABLE) else other(value)


def _differs(value: Any, other: Any) -> bool:
    try:
        return value is not other and bool(value != other)
    except (TypeError, ValueError):  # as with arrays
        return True


current_view: ContextVar[CallView | None] = ContextVar("filrouge_view", default=None)


class GuardedState(LazyState):
    """`session.state`. Inside a call it is that call's view; elsewhere, an ordinary dict."""

    run: object
    unflushed: dict[str, Any]  # written by a callback or node, in no event yet
    superseded: Writes  # unflushed writes that a committed call has overwritten
    _own: dict[str, Any]  # the objects that were decoded for this run, and belong to no one else
    _followed: Writes  # what `follow` last put in them
    _handed: dict[str, Any]  # read outside any call since the last event

    @classmethod
    def over(cls, values: dict[str, Any], run: object) -> "GuardedState":
        is_lazy = type(values) is LazyState
        state: Any = values if is_lazy else LazyState(values)
        state.__class__ = cls  # not a copy, which would cost as much as there are keys
        state.run, state.unflushed, state.superseded = run, {}, {}
        state._own, state._followed, state._handed = {} if is_lazy else dict(values), {}, {}
        return state  # type: ignore[no-any-return]

    def _view(self) -> CallView | None:
        view = current_view.get()
        return view if view and view.state is self and not view.committed else None

    def follow(self, key: str, held: Any, text: str) -> bool:
        """Repeat a call's change in the list or dict that a callback or a node may still hold.

        Never in an object that was assigned: it may be a constant that conversations share.
        """
        if held is not self._own.get(key) or not isinstance(held, dict | list):
            return False
        if key in self.superseded and self.superseded[key] == self._followed.get(key):
            self.superseded[key] = text
        held.clear()
        (held.update if isinstance(held, dict) else held.extend)(decode_value(text))
        self._followed[key] = text
        return True

    def missed_by_adk(self, stored: Mapping[str, StoredKey]) -> dict[str, Any]:
        """ADK drops a change in place if the value then holds a date, a tuple or a model."""
        handed, self._handed, missed = self._handed, {}, {}
        for key, value in handed.items():
            if dict.get(self, key) is value and key not in self.unflushed and not is_plain(value):
                with contextlib.suppress(InvalidState):
                    if encode_value(key, value) != stored.get(key, ABSENT).text:
                        missed[key] = value
        return missed

    def get(self, key: str, default: Any = None) -> Any:
        value = view.read(key) if (view := self._view()) else self._hand_out(key)
        return default if value is GONE else value

    def _hand_out(self, key: str) -> Any:
        is_new = type(dict.get(self, key)) is StoredKey
        value = super().get(key, GONE)
        if not (value is GONE or isinstance(value, _IMMUTABLE) or is_temp(key)):
            self._handed[key] = value
            if is_new:
                self._own[key] = value
        return value

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key, GONE)) is GONE:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        view = self._view()
        return view.read(key) is not GONE if view else super().__contains__(key)

    def __setitem__(self, key: str, value: Any) -> None:
        if view := self._view():
            view.values[key] = value
            view.assigned.add(key)
        elif self._is_echo(key, value):
            self.superseded[key] = self._followed[key]
        else:
            self.unflushed[key] = value
            self.superseded.pop(key, None)
            self._followed.pop(key, None)
            if value is GONE:
                dict.pop(self, key, None)
            else:
                dict.__setitem__(self, key, value)

    def _is_echo(self, key: str, value: Any) -> bool:
        """ADK takes what `follow` did for a write of the holder's. It is committed already."""
        if key in self._followed and value is self._own[key] is dict.get(self, key):
            with contextlib.suppress(InvalidState):
                return encode_value(key, value) == self._followed[key]
        return False

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def pop(self, key: str, *default: Any) -> Any:
        value = self.get(key, *default) if default else self[key]
        self[key] = GONE
        return value

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, value in dict(*args, **kwargs).items():
            self[key] = value

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.keys()))

    def __len__(self) -> int:
        return len(self.keys())

    def keys(self) -> Any:
        return dict.fromkeys(view.keys()).keys() if (view := self._view()) else super().keys()

    def copy(self) -> dict[str, Any]:
        return {key: value for key in self if (value := self.get(key, GONE)) is not GONE}

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, Any]:
        return copy.deepcopy(self.copy(), memo)


class InnerState(GuardedState):
    """The state of an agent in an `AgentTool`: the conversation's, with temp: keys of its own."""

    def __init__(self, values: dict[str, Any], outer: GuardedState) -> None:
        super().__init__(values)
        self.run, self._outer = outer.run, outer

    def _view(self) -> CallView | None:
        return self._outer._view()

    def _hand_out(self, key: str) -> Any:
        return dict.get(self, key, GONE) if is_temp(key) else self._outer._hand_out(key)

    def __contains__(self, key: Any) -> bool:
        return super().__contains__(key) if is_temp(key) else key in self._outer

    def __setitem__(self, key: str, value: Any) -> None:
        if self._view() or not is_temp(key):
            self._outer[key] = value
        elif value is GONE:
            dict.pop(self, key, None)
        else:
            dict.__setitem__(self, key, value)

    def keys(self) -> Any:
        view = self._view()
        return dict.fromkeys(view.keys() if view else _keys_in(self._outer, self)).keys()


class BoundState(GuardedState):
    """A call's view behind its own context: an executor's thread inherits no context variable."""

    def __init__(self, view: CallView) -> None:
        self._bound = view

    def _view(self) -> CallView:
        return self._bound
