"""Tells the failures of ADK's models by the modules that they came through."""

import traceback

# An exception that came through one of these was raised by a model, not by a tool or a callback.
_MODEL_MODULES = ("google.adk.models.", "google.adk.integrations.openai.")


def raised_by_model(error: BaseException) -> BaseException | None:
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(raised_by_model, error.exceptions)), None)
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(_MODEL_MODULES):
            return error
    return None
