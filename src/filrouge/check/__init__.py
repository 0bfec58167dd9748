"""The checker, which finds state mistakes in an agent with no model call. See docs/check.md."""

from collections.abc import Iterable

from google.adk.apps import App
from google.adk.workflow import BaseNode

from filrouge.check.rules import Problem, Report, judge
from filrouge.check.walk import walk

__all__ = ["Problem", "Report", "assert_checks_pass", "check_agent"]


def check_agent(agent: App | BaseNode, *, state: Iterable[str] = ()) -> Report:
    """Check an agent, workflow or `App`. `state` names keys set before the first turn."""
    return judge(walk(agent, [state] if isinstance(state, str) else state))


def assert_checks_pass(agent: App | BaseNode, *, state: Iterable[str] = ()) -> None:
    """Fail, listing them, if `check_agent` finds problems."""
    __tracebackhide__ = True
    if problems := check_agent(agent, state=state).problems:
        raise AssertionError("\n".join(map(str, problems)))
