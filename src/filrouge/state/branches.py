"""Reports two parallel branches that write one key, where the last writer wins."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from google.adk.agents import BaseAgent, LoopAgent, SequentialAgent
from google.adk.events import Event


class Writer(NamedTuple):
    """An agent or a node that wrote a key, on a branch that has not joined yet."""

    invocation: str
    branch: tuple[str, ...]
    name: str
    checked: bool  # written by a transaction, which cannot lose an update


def _lineage(agent: BaseAgent | None) -> list[BaseAgent]:
    return [agent, *_lineage(agent.parent_agent)] if agent else []


def _in_parallel(first: Writer, second: Writer, root: object) -> bool:
    shared = min(len(first.branch), len(second.branch))
    if first.invocation != second.invocation or first.branch[:shared] == second.branch[:shared]:
        return False
    if not isinstance(root, BaseAgent):
        return True
    # Two ParallelAgents in a row have different branches, and emit no event in between.
    others = [id(agent) for agent in _lineage(root.root_agent.find_agent(second.name))]
    lineage = _lineage(root.root_agent.find_agent(first.name))
    parent = next((agent for agent in lineage if id(agent) in others), None)
    return not isinstance(parent, SequentialAgent | LoopAgent)


class BranchWrites:
    """Who has written each key, on the parallel branches of one run."""

    def __init__(self) -> None:
        self._writers: dict[str, list[Writer]] = {}

    def note(
        self, event: Event, root: object, *, unchecked: Collection[str], checked: Collection[str]
    ) -> Iterator[tuple[str, str]]:
        """Note an event's writes. Yield each key that another branch wrote too, with its writer."""
        branch = tuple(event.branch.split(".")) if event.branch else ()
        for writers in self._writers.values():  # an event of their parent's means that they joined
            writers[:] = [
                w
                for w in writers
                if w.invocation != event.invocation_id or w.branch[:-1][: len(branch)] != branch
            ]
        for key in {*unchecked, *checked} if branch else ():
            name = event.author if isinstance(root, BaseAgent) else event.node_name or event.author
            writer = Writer(event.invocation_id, branch, name, key not in unchecked)
            writers = self._writers.setdefault(key, [])
            for other in writers:
                if not (writer.checked and other.checked) and _in_parallel(other, writer, root):
                    yield key, other.name
            if writer not in writers:
                writers.append(writer)
