"""What a call's `Context` shows while the call runs: its own view of the state, and its id."""

from typing import Any

from google.adk.agents import Context
from google.adk.sessions.state import State


class _ViewedState(State):
    """A state that leaves it to the view behind it to notice changes in place."""

    def _take_snapshot(self, key: str, value: Any) -> None:
        pass


def behind_state(context: Context) -> dict[str, Any]:
    return context.state._value


def enter_view(context: Context, view: dict[str, Any]) -> None:
    state = context.state
    state._snapshots.clear()
    state._recorded_nested_keys.clear()
    state._value, state.__class__ = view, _ViewedState


def leave_view(context: Context) -> None:
    state = context.state
    state._value, state.__class__ = context.session.state, State


class _RepeatContext(Context):
    """A call's context whose body sees another id. Callbacks pair their hooks by the true one."""

    _idempotency_key: str

    @property
    def function_call_id(self) -> str | None:
        return self._function_call_id if self.callback_info else self._idempotency_key

    @function_call_id.setter
    def function_call_id(self, value: str | None) -> None:
        self._function_call_id = value


def show_call_id(context: Context, idempotency_key: str) -> None:
    if type(context) is Context and idempotency_key != context.function_call_id:
        vars(context)["_idempotency_key"] = idempotency_key
        context.__class__ = _RepeatContext


def restore_call_id(context: Context) -> None:
    if isinstance(context, _RepeatContext):
        key, actions = context._idempotency_key, context.actions
        context.__class__ = Context  # type: ignore[assignment]
        requests: list[Any] = [actions.requested_tool_confirmations, actions.requested_auth_configs]
        for asked in requests:
            if key in asked:
                asked[context.function_call_id or ""] = asked.pop(key)
