"""What a workflow's node wraps, and which of a function's parameters takes the context."""

from collections.abc import Callable
from typing import Any

from google.adk.utils.context_utils import find_context_parameter
from google.adk.workflow import BaseNode, FunctionNode

__all__ = ["find_context_parameter", "function_of", "worker_of"]


def function_of(node: BaseNode) -> Callable[..., Any] | None:
    return node._func if isinstance(node, FunctionNode) else None


def worker_of(node: BaseNode) -> BaseNode | None:
    """The node that a parallel worker runs once for each item."""
    inner = getattr(node, "_node", None)
    return inner if isinstance(inner, BaseNode) else None
