"""A function's syntax tree, and the values of simple expressions in it."""

import ast
import dis
import functools
import inspect
import itertools
import linecache
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType, MemberDescriptorType
from typing import Any

from filrouge.state.key import Key

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

UNKNOWN = object()
# Stands for the part of a name that is only known at run time.
ANY = "*"


@dataclass(frozen=True)
class NamedKey:
    """A `Key` that the function itself builds."""

    name: str


def is_library(thing: object, package: str) -> bool:
    """Whether a function or class belongs to someone else than the author of `package`."""
    module = getattr(thing, "__module__", None) or "builtins"
    top = module.partition(".")[0]
    if top == "filrouge":
        return not module.startswith("filrouge.apps.")
    if top == "google" or top in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return top != package and file.startswith(sysconfig.get_path("purelib"))


def definition_of(function: FunctionType) -> Definition | None:
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _definitions(text).get((code.co_name, code.co_firstlineno))


@functools.lru_cache(maxsize=128)
def _definitions(text: str) -> dict[tuple[str, int], Definition]:
    found: dict[tuple[str, int], Definition] = {}
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Lambda):
                found["<lambda>", node.lineno] = node
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                # Python dates a function from its first decorator.
                first = node.decorator_list[0] if node.decorator_list else node
                found[node.name, first.lineno] = node
    return found


def names_in(function: FunctionType, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """What each name means as the function starts."""
    code = function.__code__
    names = dict(function.__globals__)
    names.update(dict.fromkeys(code.co_varnames + code.co_cellvars, UNKNOWN))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            names[name] = cell.cell_contents
    return names | dict(arguments)


def keys_named_in(function: FunctionType) -> Iterator[str]:
    """With no source, as in a REPL: the texts and `Key`s that it uses, other than to assign."""
    names = names_in(function, {})
    for step, following in itertools.pairwise(dis.get_instructions(function)):
        is_name = step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")
        value = names.get(step.argval) if is_name else step.opname == "LOAD_CONST" and step.argval
        assigns = following.opname == "STORE_SUBSCR" or following.argval in ("set", "delete")
        if isinstance(value, Key | str) and not assigns:
            yield key_name(value)


def evaluate(node: ast.expr, names: Mapping[str, Any]) -> Any:
    """The value of an expression, or `UNKNOWN`. Calls nothing."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return names.get(name, UNKNOWN)
        case ast.Attribute(owner, attribute):
            return _attribute(evaluate(owner, names), attribute)
        case ast.JoinedStr(parts):
            return "".join(key_name(evaluate(part, names)) for part in parts)
        case ast.FormattedValue(value, _, form):
            known = evaluate(value, names)
            return str(known) if type(known) is int and form is None else known
        case ast.BinOp(left, ast.Add(), right):
            sides = [evaluate(left, names), evaluate(right, names)]
            if any(isinstance(side, str) for side in sides):
                return "".join(map(key_name, sides))
        case ast.Dict(keys):
            return dict.fromkeys(key_name(evaluate(key, names)) if key else ANY for key in keys)
        case ast.Call(callee, [first, *_]) if evaluate(callee, names) is Key:
            return NamedKey(key_name(evaluate(first, names)))
    return UNKNOWN


def key_name(value: object) -> str:
    if isinstance(value, Key | NamedKey):
        return value.name
    return str(value) if isinstance(value, str) else ANY


def _attribute(owner: object, name: str) -> Any:
    if isinstance(owner, Key) and name == "name":
        return owner.name
    value = UNKNOWN if owner is UNKNOWN else inspect.getattr_static(owner, name, UNKNOWN)
    if isinstance(value, FunctionType | staticmethod | classmethod | MemberDescriptorType):
        return getattr(owner, name, UNKNOWN)
    return value
