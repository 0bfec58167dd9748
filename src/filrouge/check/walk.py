"""The walk through an agent in the order in which it would run, noting reads and writes."""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from google.adk.agents import LlmAgent, LoopAgent, ParallelAgent, SequentialAgent
from google.adk.apps import App
from google.adk.tools.base_toolset import BaseToolset
from google.adk.tools.function_tool import FunctionTool
from google.adk.workflow import BaseNode, Workflow

from filrouge.adk.nodes import find_context_parameter, function_of, worker_of
from filrouge.check import graph, structure
from filrouge.state.effects import Effects, effects_of
from filrouge.state.source import ANY

# What ADK replaces in an instruction: not `${x}` or `\{x}`.
_PLACEHOLDER = re.compile(r"(?<![$\\{]){+([^{}]*)}+")
KEY_NAME = re.compile(r"((user|app|temp):)?[^\W\d]\w*")
_LATER_CALLBACKS = (
    "before_model_callback",  # the instruction is already filled in by then
    "after_model_callback",
    "on_model_error_callback",
    "before_tool_callback",
    "after_tool_callback",
    "on_tool_error_callback",
)


@dataclass(frozen=True)
class Read:
    """A `{key}` in an instruction, or a function node's parameter."""

    where: str
    key: str
    optional: bool
    parameter: bool = False
    written_before: frozenset[str] = frozenset()


@dataclass
class Step:
    """What a node does, with all that is inside it."""

    reads: list[Read] = field(default_factory=list)
    writes: set[str] = field(default_factory=set)
    outputs: set[tuple[str, str]] = field(default_factory=set)
    """(output_key, agent)"""

    def add(self, other: "Step", *, after: Iterable[str]) -> None:
        """Take in `other`, which runs once the keys `after` are written."""
        known = frozenset(after)
        self.reads += [replace(r, written_before=r.written_before | known) for r in other.reads]
        self.writes |= other.writes
        self.outputs |= other.outputs

    def then(self, other: "Step") -> None:
        self.add(other, after=self.writes)


@dataclass
class Facts:
    """What the walk noted, for the rules to judge."""

    reads: list[Read] = field(default_factory=list)
    writers: dict[str, str] = field(default_factory=dict)
    """For each key, the first place that writes it."""
    code_reads: dict[str, str] = field(default_factory=dict)
    clashes: set[tuple[str, str, str]] = field(default_factory=set)
    """(output_key, agent, agent)"""
    functions: list[tuple[str, FunctionTool]] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    system_prompts: list[tuple[str, str, list[str]]] = field(default_factory=list)
    """(agent, field, keys named) for each text that goes into a system prompt."""


def walk(agent: App | BaseNode, state: Iterable[str]) -> Facts:
    walker = _Walker()
    root = structure.root_of(agent)
    whole = walker.written("the initial state", set(state))
    for plugin in getattr(agent, "plugins", ()):
        whole.then(walker.code(f"plugin {plugin.name}", plugin))
        whole.then(walker.instruction(plugin.name, getattr(plugin, "global_instruction", "")))
        walker.system_prompt(plugin, "global_instruction")
    whole.then(walker.node(root))
    return replace(walker.facts, reads=whole.reads)


class _Walker:
    """One walk through an agent's nodes, which fills in `facts`."""

    def __init__(self) -> None:
        self.facts = Facts()
        self._open: set[int] = set()

    def node(self, node: BaseNode) -> Step:
        step = Step()
        if id(node) in self._open:
            return step
        self._open.add(id(node))
        step.then(self._callbacks(node, "before_agent_callback"))
        step.then(self.code(node.name, node))
        step.then(self._body(node))
        step.then(self._callbacks(node, "after_agent_callback"))
        self._open.remove(id(node))
        return step

    def written(self, where: str, keys: set[str]) -> Step:
        for key in keys:
            self.facts.writers.setdefault(key, where)
        return Step(writes=set(keys))

    def instruction(self, where: str, text: object) -> Step:
        if not isinstance(text, str):
            self.facts.unseen.append(f"{where}: its instruction is computed by a function.")
            self._note_reads(where, effects_of(text))
            return Step()
        names = (name.strip() for name in _PLACEHOLDER.findall(text))
        return Step([Read(where, name.removesuffix("?"), name.endswith("?")) for name in names])

    def system_prompt(self, owner: Any, attribute: str) -> None:
        text = getattr(owner, attribute, None)
        if callable(text):
            keys = sorted(effects_of(text).reads)
        else:
            names = _PLACEHOLDER.findall(text) if isinstance(text, str) else []
            keys = [name.strip().removesuffix("?") for name in names]
            keys = [key for key in keys if KEY_NAME.fullmatch(key)]
        self.facts.system_prompts.append((owner.name, attribute, keys))

    def code(self, where: str, code: object) -> Step:
        effects = effects_of(code)
        self._note_reads(where, effects)
        if not effects.has_source:
            self.facts.unseen.append(f"{where}: its source is not available.")
        elif any(ANY in key for key in effects.writes):
            self.facts.unseen.append(f"{where}: it computes the name of a key that it writes.")
        step = self.written(where, effects.writes)
        step.then(_in_any_order([self.node(node) for node in effects.nodes]))
        return step

    def _note_reads(self, where: str, effects: Effects) -> None:
        for key in effects.reads:
            self.facts.code_reads.setdefault(key, where)

    def _body(self, node: BaseNode) -> Step:
        if isinstance(node, Workflow):
            return self._workflow(node)
        if worker := worker_of(node):
            step = self.node(worker)
            self._clash(step.outputs, step.outputs)
            return step
        if function := function_of(node):
            step = Step(list(_parameters(node, function)))
            step.then(self.code(node.name, function))
            return step
        tools = [self._tool(node.name, tool) for tool in structure.tools_of(node)]
        children = [self.node(child) for child in getattr(node, "sub_agents", ())]
        if isinstance(node, LlmAgent):
            return self._llm_agent(node, tools + children)
        step = Step()
        if isinstance(node, SequentialAgent | LoopAgent):
            for child in children:
                step.then(child)
        elif isinstance(node, ParallelAgent):
            for one, other in combinations(children, 2):
                self._clash(one.outputs, other.outputs)
            for child in children:
                step.add(child, after=())
        else:
            if children:
                self.facts.unseen.append(f"{node.name}: its code decides its sub-agents' order.")
            step = _in_any_order(tools + children)
        return step

    def _llm_agent(self, agent: LlmAgent, helpers: list[Step]) -> Step:
        self.system_prompt(agent, "global_instruction")
        # Beside a static instruction, ADK sends `instruction` after the history.
        self.system_prompt(
            agent, "static_instruction" if agent.static_instruction else "instruction"
        )
        step = self.instruction(agent.name, agent.global_instruction)
        step.then(self.instruction(agent.name, agent.instruction))
        step.then(self._callbacks(agent, *_LATER_CALLBACKS))
        step.then(_in_any_order(helpers))
        if agent.output_key:
            step.then(self.written(agent.name, {agent.output_key}))
            step.outputs.add((agent.output_key, agent.name))
        return step

    def _workflow(self, workflow: Workflow) -> Step:
        whole = Step()
        if workflow.graph is None:
            return whole
        edges = workflow.graph.edges
        steps = {node.name: self.node(node) for node in workflow.graph.nodes}
        before = graph.written_before(edges, {name: step.writes for name, step in steps.items()})
        for name, step in steps.items():
            whole.add(step, after=before[name])
        for branches in graph.parallel_branches(edges):
            self._clash(*({each for n in names for each in steps[n].outputs} for names in branches))
        return whole

    def _tool(self, owner: str, tool: Any) -> Step:
        if node := structure.node_behind(tool):
            return self.node(node)
        if isinstance(tool, BaseToolset):
            self.facts.unseen.append(f"{owner}: the tools of {type(tool).__name__}.")
            return self.code(f"{owner}.{type(tool).__name__}", tool)
        tool = tool if hasattr(tool, "run_async") else FunctionTool(tool)
        where = f"{owner}.{tool.name}"
        step = self.code(where, tool)
        if isinstance(tool, FunctionTool):
            self.facts.functions.append((where, tool))
            step.then(self.code(where, tool.func))
        return step

    def _callbacks(self, node: BaseNode, *fields: str) -> Step:
        step = Step()
        for name in fields:
            value = getattr(node, name, None) or []
            for callback in value if isinstance(value, list) else [value]:
                step.then(self.code(f"{node.name}.{name}", callback))
        return step

    def _clash(self, left: set[tuple[str, str]], right: set[tuple[str, str]]) -> None:
        self.facts.clashes.update(
            (key, min(one, other), max(one, other))
            for key, one in left
            for same, other in right
            if key == same
        )


def _in_any_order(steps: list[Step]) -> Step:
    """The model or the code decides, so each step gets the benefit of the doubt."""
    whole = Step()
    for step in steps:
        whole.add(step, after=(key for other in steps if other is not step for key in other.writes))
    return whole


def _parameters(node: BaseNode, function: Any) -> Iterator[Read]:
    """ADK fills a function node's parameters from the state."""
    if getattr(node, "parameter_binding", None) != "state":
        return
    given = (find_context_parameter(function) or "ctx", "node_input")
    for name, parameter in inspect.signature(function).parameters.items():
        variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if name not in given and not variadic:
            yield Read(node.name, name, parameter.default is not parameter.empty, parameter=True)
