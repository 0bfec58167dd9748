"""Imported once, by the fork server, so that a worker starts in milliseconds."""

import asyncio
import contextlib
import gc
import logging
import warnings

import google.adk.sessions.database_session_service
import google.adk.sessions.sqlite_session_service  # noqa: F401

import filrouge.store.backends.postgres  # noqa: F401
from benchmarks.stress import contention, crashes, serial_worker  # noqa: F401
from benchmarks.stress.services import agent_with
from filrouge import run_agent_turn

# ADK logs a traceback for each failure that the scenarios cause on purpose.
logging.disable(logging.CRITICAL)
warnings.filterwarnings("ignore", r"\[EXPERIMENTAL\]")

with contextlib.suppress(ImportError):
    import pytest  # noqa: F401  (each worker imports the main script again)

# ADK imports much of itself during its first turn.
asyncio.run(run_agent_turn(agent_with(contention.increment), "go"))
gc.freeze()
