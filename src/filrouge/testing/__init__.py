"""Test agents without a model. Fixtures: `pytest_plugins = ["filrouge.testing.fixtures"]`."""

from filrouge.check import assert_checks_pass
from filrouge.store import SlowStore
from filrouge.testing.assertions import assert_not_leaked, assert_remembers
from filrouge.testing.scripted import ScriptedModel, call

__all__ = [
    "ScriptedModel",
    "SlowStore",
    "assert_checks_pass",
    "assert_not_leaked",
    "assert_remembers",
    "call",
]
