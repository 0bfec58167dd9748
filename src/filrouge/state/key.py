"""`Key`: a state key with a type."""

import contextlib
import copy
import json
from typing import Any, Generic, TypeVar, overload

from google.adk.agents import Context
from google.adk.agents.readonly_context import ReadonlyContext
from pydantic import Secret, SecretBytes, SecretStr, TypeAdapter, ValidationError

from filrouge.adk.contexts import behind_state
from filrouge.errors import InvalidState
from filrouge.events.deltas import DELETE_PREFIX
from filrouge.events.values import check_key, encode_value, is_temp
from filrouge.state.tracking import GuardedState
from filrouge.store import StoredSession

T = TypeVar("T")


def _unless_secret(value: object) -> None:
    if isinstance(value, Secret | SecretBytes | SecretStr):
        raise ValueError("state is stored in clear, so it takes no secret")


class Key(Generic[T]):
    """A state key with a type and a default.

    Values are validated by pydantic, and stored as plain JSON, so `{name}` works in instructions.
    """

    @overload
    def __init__(self, name: str, type: type[T], *, default: T) -> None: ...

    @overload
    def __init__(self: "Key[Any]", name: str, type: object, *, default: object) -> None: ...

    def __init__(self, name: str, type: Any, *, default: Any) -> None:
        self.name = check_key(name)
        self._adapter: TypeAdapter[T] = TypeAdapter(type)
        # `default=None` means "not set yet", whatever the type.
        self._default = None if default is None else self._validate(default)

    def __repr__(self) -> str:
        return f"Key({self.name!r})"

    def _validate(self, value: object) -> T:
        try:
            return self._adapter.validate_python(value)
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f"[{part!r}]" for part in fault["loc"])
            raise InvalidState(f"State key {self.name!r}{place}: {fault['msg']}.") from None

    def _read(self, value: object) -> T:
        try:
            return self._validate(copy.deepcopy(value))
        except InvalidState:
            with contextlib.suppress(ValueError, TypeError):  # a strict type takes only JSON text
                return self._adapter.validate_json(json.dumps(value))
            raise

    def _dump(self, value: T, *, by_alias: bool) -> Any:
        return self._adapter.dump_python(
            value, mode="json", by_alias=by_alias, round_trip=True, warnings=False
        )

    def _plain(self, value: T) -> Any:
        """The JSON form that reads back as this value."""
        # pydantic would quietly store a NaN as null, and a secret as asterisks.
        as_python = self._adapter.dump_python(value, round_trip=True, warnings=False)
        json.dumps(as_python, allow_nan=False, default=_unless_secret, skipkeys=True)
        fault = "it would not read back the same"
        for by_alias in True, False:
            plain = self._dump(value, by_alias=by_alias)
            try:
                back = self._adapter.validate_json(json.dumps(plain))
            except ValidationError as error:
                fault = error.errors()[0]["msg"]
                continue
            if back == value or self._dump(back, by_alias=by_alias) == plain:
                return plain
        raise ValueError(fault)

    def get(self, context: ReadonlyContext) -> T:
        """A copy of the value, or of the default. Changing it changes nothing until `set`."""
        value = context.state.get(self.name)
        try:
            if value is not None or self.name in context.state:
                return self._read(value)
        except InvalidState:
            if value is not None:  # None is how ADK itself removes a key
                raise
        return copy.deepcopy(self._default)  # type: ignore[return-value]

    def set(self, context: Context, value: T) -> None:
        valid = self._validate(value)
        try:
            plain = self._plain(valid)
        except (ValueError, RecursionError) as error:
            raise InvalidState(f"State key {self.name!r} cannot be stored: {error}.") from None
        encode_value(self.name, plain)
        context.state[self.name] = plain

    def delete(self, context: Context) -> None:
        session = context.session
        if not isinstance(session, StoredSession) and not isinstance(session.state, GuardedState):
            context.state[self.name] = None  # other session services cannot delete
            return
        delta = context.actions.state_delta
        delta.pop(self.name, None)
        behind_state(context).pop(self.name, None)
        if not is_temp(self.name):
            delta[DELETE_PREFIX + self.name] = True
