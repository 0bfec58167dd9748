"""Choose a model from an option, the environment or `.env`. See docs/models.md."""

from filrouge.conversation.deadline import retry_within, seconds_left
from filrouge.models.failures import explain_model_error, model_failures
from filrouge.models.llm import choose_model, default_model

__all__ = [
    "choose_model",
    "default_model",
    "explain_model_error",
    "model_failures",
    "retry_within",
    "seconds_left",
]
