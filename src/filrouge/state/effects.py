"""The reading of Python code, and of the code that it calls, for the state keys that it touches."""

import ast
import functools
import inspect
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType, MethodType
from typing import Any

from google.adk.workflow import BaseNode

from filrouge.state.key import Key
from filrouge.state.source import (
    ANY,
    UNKNOWN,
    NamedKey,
    definition_of,
    evaluate,
    is_library,
    key_name,
    keys_named_in,
    names_in,
)

_STATE_NAMES = ("state", "state_delta")
# Stands for the state itself, under whatever name the code gives it.
_STATE = object()
_DEEPEST_CALL = 12


@dataclass
class Effects:
    """The state keys that some code touches. In a key, `*` is a part computed at run time."""

    writes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    nodes: list[BaseNode] = field(default_factory=list)
    """Those that it starts with `run_node`."""
    has_source: bool = True
    depends_on: set[str] = field(default_factory=set)
    """`reads`, and the keys that it tests for, adds to or gives a default."""
    reads_all: bool = False
    held_by_sync_helpers: set[str] = field(default_factory=set)
    """The keys of the synchronous `@atomic` functions that it calls."""


def effects_of(code: object, /, **arguments: Any) -> Effects:
    """The effects of a function, or of all the methods of an object."""
    inner = code.func if isinstance(code, functools.partial) else code
    reader = _EffectsReader((getattr(inner, "__module__", "") or "").partition(".")[0])
    reader.follow(code, **arguments)
    return reader.effects


def effects_if_readable(code: object, /, **arguments: Any) -> Effects | None:
    """For use in a turn. Looking at a proxy among the code's globals may raise anything."""
    try:
        return effects_of(code, **arguments)
    except Exception:
        logging.getLogger("filrouge").debug("%r could not be read.", code, exc_info=True)
        return None


class _EffectsReader:
    """A reader that follows calls, and gathers the `effects` of all the code that it meets."""

    def __init__(self, package: str) -> None:
        self.effects = Effects()
        self._package = package
        self._seen: set[object] = set()
        self._depth = 0

    def follow(self, code: Any, /, *args: Any, **kwargs: Any) -> None:
        if isinstance(code, functools.partial):
            self.follow(code.func, *code.args, *args, **code.keywords | kwargs)
        elif isinstance(code, MethodType):
            self.follow(code.__func__, code.__self__, *args, **kwargs)
        elif isinstance(code, FunctionType):
            declared = getattr(code, "__filrouge_keys__", ())
            self.effects.writes.update(declared)
            if not (inspect.iscoroutinefunction(code) or inspect.isasyncgenfunction(code)):
                self.effects.held_by_sync_helpers.update(declared)
            if hasattr(code, "__wrapped__"):
                self.follow(code.__wrapped__, *args, **kwargs)
            elif not is_library(code, self._package):
                self._read_function(code, args, kwargs)
        else:
            self._read_methods(code)

    def _read_methods(self, thing: object) -> None:
        kind, instance = (thing, UNKNOWN) if isinstance(thing, type) else (type(thing), thing)
        for ancestor in kind.__mro__:
            if not is_library(ancestor, self._package):
                for name, member in vars(ancestor).items():
                    # Private helpers are read where they are called, with their arguments.
                    if isinstance(member, FunctionType) and _is_entry_point(name):
                        self.follow(member, instance)

    def _read_function(self, function: FunctionType, args: Any, kwargs: Any) -> None:
        arguments: Mapping[str, Any] = {}
        with suppress(TypeError, ValueError):
            arguments = inspect.signature(function).bind_partial(*args, **kwargs).arguments
        visit = (function, tuple(_identity(value) for value in arguments.values()))
        if visit in self._seen or self._depth > _DEEPEST_CALL:
            return
        self._seen.add(visit)
        definition = definition_of(function)
        if definition is None:
            self.effects.depends_on.update(keys_named_in(function))
            # Generated helpers, such as a dataclass's methods, have no source either.
            if self._depth == 0:
                self.effects.has_source = False
                self.effects.writes.add(ANY)
            return
        names = names_in(function, arguments)
        self._depth += 1
        for statement in (
            [definition.body] if isinstance(definition, ast.Lambda) else definition.body
        ):
            self._read(statement, names)
        self._depth -= 1

    def _note_dependence(self, node: ast.AST, names: dict[str, Any]) -> None:
        match node:
            case (
                ast.Subscript(owner, key, ast.Load())
                | ast.AugAssign(ast.Subscript(owner, key))
                | ast.Compare(key, [ast.In() | ast.NotIn()], [owner])
                | ast.Call(ast.Attribute(owner, "get" | "setdefault" | "pop"), [key, *_])
            ) if self._is_state(owner, names):
                self.effects.depends_on.add(key_name(evaluate(key, names)))
            case ast.Call(ast.Attribute(owner, "to_dict")) if self._is_state(owner, names):
                self.effects.reads_all = True
            case ast.Call(ast.Attribute(owner, "get")):
                if isinstance(typed := evaluate(owner, names), Key | NamedKey):
                    self.effects.depends_on.add(typed.name)

    def _read(self, node: ast.AST, names: dict[str, Any]) -> None:
        self._note_dependence(node, names)
        match node:
            case ast.Subscript(owner, key, context) if self._is_state(owner, names):
                stored = isinstance(context, ast.Store)
                keys = self.effects.writes if stored else self.effects.reads
                keys.add(key_name(evaluate(key, names)))
            case ast.Subscript(ast.Name(name), key, ast.Store()) if type(names.get(name)) is dict:
                names[name] = names[name] | {key_name(evaluate(key, names)): None}
            case ast.Call():
                self._read_call(node, names)
        for child in ast.iter_child_nodes(node):
            self._read(child, names)
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                names[name] = self._value(value, names) if value else UNKNOWN

    def _read_call(self, call: ast.Call, names: dict[str, Any]) -> None:
        args = [self._value(arg, names) for arg in call.args]
        kwargs = {each.arg or ANY: self._value(each.value, names) for each in call.keywords}
        callee = evaluate(call.func, names)
        if isinstance(call.func, ast.Attribute):
            self._read_method_call(call.func, args, kwargs, names)
        if isinstance(callee, type) and callee.__name__ in ("Event", "EventActions"):
            for name in _STATE_NAMES:
                self._write_all(kwargs.get(name, {}))
        if callable(callee):
            self.follow(callee, *args, **kwargs)

    def _read_method_call(
        self, method: ast.Attribute, args: list[Any], kwargs: dict[str, Any], names: dict[str, Any]
    ) -> None:
        owner = self._value(method.value, names)
        if isinstance(owner, Key | NamedKey):
            (self.effects.writes if method.attr == "set" else self.effects.reads).add(owner.name)
        elif owner is _STATE and method.attr == "update":
            for mapping in (*args, kwargs):
                self._write_all(mapping)
        elif owner is _STATE and args:
            keys = self.effects.writes if method.attr == "setdefault" else self.effects.reads
            keys.add(key_name(args[0]))
        elif owner is UNKNOWN and method.attr == "set" and len(args) == 2:
            self.effects.writes.add(ANY)  # as in `KEYS[name].set(ctx, value)`
        elif method.attr == "run_node" and args:
            if isinstance(args[0], BaseNode):
                self.effects.nodes.append(args[0])
            elif callable(args[0]):
                self.follow(args[0])
            else:
                self.effects.writes.add(ANY)

    def _write_all(self, mapping: object) -> None:
        self.effects.writes.update(map(key_name, mapping) if isinstance(mapping, dict) else [ANY])

    def _value(self, node: ast.expr, names: dict[str, Any]) -> Any:
        return _STATE if self._is_state(node, names) else evaluate(node, names)

    def _is_state(self, node: ast.expr, names: dict[str, Any]) -> bool:
        if isinstance(node, ast.Attribute):
            return node.attr in _STATE_NAMES
        return isinstance(node, ast.Name) and names.get(node.id) is _STATE


def _is_entry_point(name: str) -> bool:
    return not name.startswith("_") or name.endswith("_impl") or name in ("__init__", "__call__")


def _identity(value: object) -> object:
    """What tells two arguments apart, as far as keys go."""
    if isinstance(value, dict | tuple):
        return tuple(map(key_name, value))
    return value if isinstance(value, str | NamedKey) else id(value)
