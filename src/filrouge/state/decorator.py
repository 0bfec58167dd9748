"""`@atomic`: these keys are fresh and mine for the call."""

import asyncio
import functools
import inspect
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from typing import Any, TypeVar, cast

from google.adk.agents import Context
from google.adk.events import Event

from filrouge.adk.internals import rebind_node_arguments
from filrouge.errors import ConfigurationError
from filrouge.events.deltas import DELETE_PREFIX
from filrouge.events.values import check_key
from filrouge.state import approvals
from filrouge.state.coverage import voiding_key
from filrouge.state.effects import effects_if_readable
from filrouge.state.key import Key
from filrouge.state.run import Run, run_of
from filrouge.state.threads import in_thread
from filrouge.state.transaction import Transaction, current_transaction

F = TypeVar("F", bound=Callable[..., Any])
Body = Callable[[tuple[Any, ...], dict[str, Any]], Awaitable[Any]]

# Every synchronous @atomic function. A program that has none need not have its source read.
_synchronous: weakref.WeakSet[Callable[..., Any]] = weakref.WeakSet()


class EnclosedState(dict[str, Any]):
    """The state of an agent that a tool runs by hand. All that it does is part of that call."""


def atomic_keys(function: object) -> tuple[str, ...] | None:
    while isinstance(function, functools.partial):
        function = function.func
    keys = getattr(type(function).__call__, "__filrouge_keys__", None)  # of a callable object
    return getattr(function, "__filrouge_keys__", keys)


def keys_of_sync_helpers(function: object) -> Collection[str]:
    """The keys of the synchronous @atomic functions that its source is seen to call."""
    try:
        return _helpers_keys(function) if _synchronous else ()
    except TypeError:  # unhashable
        return ()


@functools.lru_cache(maxsize=1024)
def _helpers_keys(function: object) -> Collection[str]:
    effects = effects_if_readable(function)
    return effects.held_by_sync_helpers if effects else ()


def atomic(*keys: "Key[Any] | str") -> Callable[[F], F]:
    """Make a tool, callback or function node take these keys, all at once, for each call.

    Other writers wait, in any process. The body is never run twice. If it raises, or is cancelled
    before its commit, it writes nothing. It needs `StateGuard` or `ConversationRunner`.
    """
    if not all(isinstance(key, Key | str) for key in keys):
        raise ConfigurationError('@atomic takes keys or their names: @atomic(CART, "user:orders").')
    names = tuple(key.name if isinstance(key, Key) else check_key(key) for key in keys)

    def decorate(function: F) -> F:
        all_names = tuple(dict.fromkeys((*names, *(atomic_keys(function) or ()))))
        wrapper = functools.wraps(function)(_wrap(function, all_names))
        wrapper.__filrouge_keys__ = all_names  # type: ignore[attr-defined]
        return cast(F, wrapper)

    return decorate


def _wrap(function: Callable[..., Any], keys: tuple[str, ...]) -> Callable[..., Any]:
    name = getattr(function, "__name__", type(function).__name__)

    async def body(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if inspect.isasyncgenfunction(function):
            return [item async for item in function(*args, **kwargs)]
        if inspect.iscoroutinefunction(function):
            return await function(*args, **kwargs)

        @functools.wraps(function)
        def call() -> Any:
            result = function(*args, **kwargs)
            return list(result) if inspect.isgeneratorfunction(function) else result

        caller = current_transaction()
        result = await in_thread(call, {}) if caller and caller.run.tool_threads else call()
        return await result if inspect.isawaitable(result) else result

    async def asynchronous(*args: Any, **kwargs: Any) -> Any:
        if context := _own_context(name, (*args, *kwargs.values())):
            return await _as_transaction(context, name, keys, body, args, kwargs)
        if caller := current_transaction():
            await _hold_from_any_loop(caller, keys)
        return await body(args, kwargs)

    def synchronous(*args: Any, **kwargs: Any) -> Any:
        if context := _own_context(name, (*args, *kwargs.values())):
            # ADK awaits what a callback or a node returns, if it can be awaited.
            work = functools.partial(_as_transaction, context, name, keys, body, args, kwargs)
            return _to_be_awaited(run_of(context.session), name, work)
        if (caller := current_transaction()) and not all(map(caller.holds, keys)):
            _hold_from_thread(caller, name, keys)
        return function(*args, **kwargs)

    async def generator(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        # Each item would be an event, and so a commit: they are held back until the one commit.
        for item in await asynchronous(*args, **kwargs):
            yield item

    if inspect.isasyncgenfunction(function) or inspect.isgeneratorfunction(function):
        return generator
    if inspect.iscoroutinefunction(function):
        return asynchronous
    _synchronous.add(synchronous)
    return synchronous


async def _hold_from_any_loop(caller: Transaction, keys: tuple[str, ...]) -> None:
    if asyncio.get_running_loop() is caller.loop:
        await caller.hold(keys)
    else:  # a synchronous tool called `asyncio.run`
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(caller.hold(keys), caller.loop))


def _hold_from_thread(caller: Transaction, name: str, keys: tuple[str, ...]) -> None:
    if asyncio._get_running_loop() is caller.loop:
        missing = ", ".join(repr(key) for key in keys if not caller.holds(key))
        raise ConfigurationError(
            f"{name} is synchronous, so it cannot wait for its keys on the event loop. Make it "
            f"`async def`, or have its caller {caller.name} hold them: @atomic({missing})."
        )
    asyncio.run_coroutine_threadsafe(caller.hold(keys), caller.loop).result()


def _to_be_awaited(run: Run | None, name: str, work: Callable[[], Awaitable[Any]]) -> Any:
    """A plain callback or node that calls a synchronous helper gets this, and may drop it."""

    async def awaited() -> Any:
        dropped.detach()
        return await work()

    coroutine = awaited()
    dropped = weakref.finalize(coroutine, setattr, run, "never_awaited", name)
    return coroutine


def _own_context(name: str, arguments: Iterable[object]) -> Context | None:
    """The context to open a transaction on; None if the call is already inside one."""
    context = next((item for item in arguments if isinstance(item, Context)), None)
    caller = current_transaction()
    if caller and (
        context is None
        or context is caller.context
        or isinstance(context.session.state, EnclosedState)
    ):
        return None
    if context is None or run_of(context.session) is None:
        raise ConfigurationError(
            f"{name} is @atomic, so it must take a context and run under StateGuard: use "
            "ConversationRunner, or a Store with App(..., plugins=[StateGuard()])."
        )
    return context


async def _as_transaction(
    context: Context,
    name: str,
    keys: tuple[str, ...],
    body: Body,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    run = run_of(context.session)
    assert run
    transaction = Transaction(run, context, name)
    try:
        await transaction.hold(keys)
        if not args and not context.callback_info:
            then = approvals.approved_state(context)
            if then and (changed := voiding_key(run.log, then)) is not None:
                raise run.conflict_on(changed)
            kwargs = rebind_node_arguments(context, kwargs)
        result = await body(args, kwargs)
        _take_writes_from_events(context, result if isinstance(result, list) else [result])
    except BaseException:
        await transaction.abort()
        raise
    await transaction.commit(result)
    return result


def _take_writes_from_events(context: Context, results: list[Any]) -> None:
    """A node may also write by returning `Event(state=…)`."""
    for event in results:
        if isinstance(event, Event):
            for key, value in event.actions.state_delta.items():
                context.actions.state_delta.pop(DELETE_PREFIX + key, None)
                context.state[key] = value
            event.actions.state_delta = {}
