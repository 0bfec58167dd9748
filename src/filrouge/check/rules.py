"""The rules that turn what the walk noted into problems."""

import functools
import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from google.adk.tools.function_tool import FunctionTool
from rapidfuzz.distance import Indel

from filrouge.adk.nodes import find_context_parameter
from filrouge.check.walk import KEY_NAME, Facts, Read
from filrouge.state.source import ANY

_SCOPES = ("user", "app", "temp")
_SCOPE_SYNONYMS = {"application": "app:", "global": "app:", "temporary": "temp:", "session": ""}
_ALWAYS_UNSEEN = (
    "Whether the model calls a tool, or an `if` is taken: such writes are assumed to happen.",
    "Keys set outside the agent: name them with --state, or state= in Python.",
)


@dataclass(frozen=True)
class Problem:
    """One finding: its kind, its place and its message."""

    code: str
    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message} [{self.code}]"


@dataclass(frozen=True)
class Report:
    """What the checker found."""

    problems: tuple[Problem, ...]
    unseen: tuple[str, ...]
    """What the checker could not tell."""
    advice: tuple[Problem, ...] = ()
    """What works, but could work better. It fails no check."""


def judge(facts: Facts) -> Report:
    findings = [
        *(_judge_read(read, facts) for read in facts.reads),
        *(_scope(where, key) for key, where in sorted((facts.code_reads | facts.writers).items())),
        *(_clash(*clash) for clash in sorted(facts.clashes)),
        *(problem for where, tool in facts.functions for problem in _judge_tool(where, tool)),
        *facts.unseen,
        *_ALWAYS_UNSEEN,
    ]
    distinct = dict.fromkeys(findings)
    return Report(
        tuple(each for each in distinct if isinstance(each, Problem)),
        tuple(each for each in distinct if isinstance(each, str)),
        tuple(
            dict.fromkeys(filter(None, (_advise(*each, facts) for each in facts.system_prompts)))
        ),
    )


def _advise(where: str, attribute: str, keys: list[str], facts: Facts) -> Problem | None:
    static = attribute == "static_instruction"
    if static:  # braces there may well be meant as they stand
        keys = [key for key in keys if _may_write(facts.writers, key)]
    if not keys:
        return None
    named = ", ".join(dict.fromkeys(keys))
    if static:
        message = f"ADK does not fill in {named} in static_instruction. Move it to instruction."
        return Problem("static-placeholder", where, message)
    message = (
        f"{attribute} puts {named} in the system prompt, so each change voids the prompt cache. "
        "Keep the fixed text in static_instruction, and only what changes in instruction."
    )
    return Problem("changing-system-prompt", where, message)


def _judge_read(read: Read, facts: Facts) -> Problem | str | None:
    """A problem, a doubt, or nothing to say."""
    key = read.key
    if not KEY_NAME.fullmatch(key):
        # ADK leaves it as it is: an example of JSON, or a mistake.
        return _scope(read.where, key) if re.fullmatch(r"\w+:\w+", key) else None
    shown = f"the parameter {key}" if read.parameter else f"{{{key}{'?' * read.optional}}}"
    if _may_write(read.written_before, key):
        return None
    if writer := next((facts.writers[k] for k in facts.writers if _may_write([k], key)), None):
        if read.optional:
            return None
        if ANY in read.written_before:
            return f"{read.where}: whether {shown} is written in time."
        cure = "Give it a default" if read.parameter else f"Write {{{key}?}}"
        message = f"{shown} is read before {writer} first writes it. {cure}."
        return Problem("read-before-write", read.where, message)

    nearest = _nearest(key, facts.writers)
    # If code reads it under the same name, it is no slip of the pen.
    typo = nearest is not None and key not in facts.code_reads
    if not typo and (read.optional or ANY in read.written_before):
        return f"{read.where}: what writes {shown}."
    nearest = nearest or _nearest(key, facts.writers, cutoff=0.5)
    hint = f" Did you mean {nearest}?" if nearest else ""
    return Problem("never-written", read.where, f"Nothing writes {shown}.{hint}")


def _may_write(patterns: Iterable[str], key: str) -> bool:
    """`notes_*` may write `notes_a`. A bare `*` says too little to count."""
    return any(
        pattern == key
        or (ANY in pattern and pattern.strip(ANY) and re.fullmatch(_regex(pattern), key))
        for pattern in patterns
    )


def _regex(pattern: str) -> str:
    return ".*".join(map(re.escape, pattern.split(ANY)))


def _nearest(key: str, written: Iterable[str], cutoff: float = 0.75) -> str | None:
    names = sorted(name for name in written if ANY not in name)
    # Scopes aside, so that `name` finds `user:name` and `user:a` does not find `user:b`.
    by_stem = {name.rpartition(":")[2].lower(): name for name in names}
    close = get_close_matches(key.rpartition(":")[2].lower(), by_stem, n=1, cutoff=cutoff)
    return by_stem[close[0]] if close else None


def _scope(where: str, key: str) -> Problem | None:
    prefix, colon, name = key.partition(":")
    if not colon or prefix in _SCOPES or ANY in prefix:
        return None
    typed = prefix.lower()
    # One letter more or less, or two swapped; `api:` and `item:` are somebody's own prefixes.
    near = (s for s in _SCOPES if Indel.distance(typed, s) <= 1 or sorted(typed) == sorted(s))
    meant = next((f"{scope}:" for scope in near), _SCOPE_SYNONYMS.get(typed))
    if meant is None:
        return None
    message = f"{prefix}: in {key} is not a scope. Did you mean {meant}{name}?"
    return Problem("unknown-scope", where, message)


def _clash(key: str, one: str, other: str) -> Problem:
    who = f"{one} and {other}" if one != other else f"Copies of {one}"
    message = f"{who} run in parallel with the output_key {key}, so all but one answer is lost."
    return Problem("parallel-output-key", one, message)


def _judge_tool(where: str, tool: FunctionTool) -> Iterator[Problem]:
    function = tool.func
    inner = function.func if isinstance(function, functools.partial) else function
    if not (inner.__doc__ or "").strip() and not tool.description.strip():
        yield Problem("tool-docstring", where, "No docstring tells the model what it is for.")
    given = (find_context_parameter(function) or "tool_context", "input_stream")
    untyped = [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.annotation is parameter.empty
        and name not in given
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]
    if untyped:
        yield Problem("tool-types", where, f"No type is given for {', '.join(untyped)}.")
