"""Build ADK's model for a choice. Each client library is imported only if it is chosen."""

import os
from importlib.util import find_spec
from pathlib import Path

from google.adk.models import BaseLlm

from filrouge.errors import MissingExtra
from filrouge.provider_settings import Choice, export_env_file


def connect(choice: Choice) -> BaseLlm:
    if choice.provider == "gemini":
        return _gemini(choice)
    if choice.provider == "litellm":
        return _litellm(choice)
    from filrouge.models.openai_compatible import OpenAICompatible

    return OpenAICompatible(model=choice.model, choice=choice)


def _gemini(choice: Choice) -> BaseLlm:
    from google.adk.models import Gemini

    if choice.vertex:
        export_env_file(Path(".env"))
    # On Vertex AI the client weighs the environment's key against its project by itself.
    credentials = {} if choice.vertex else {"api_key": choice.api_key}
    return Gemini(
        model=choice.model,
        base_url=choice.base_url,
        client_kwargs={"enterprise": choice.vertex, **credentials},
    )


def _litellm(choice: Choice) -> BaseLlm:
    if find_spec("litellm") is None:
        raise MissingExtra("litellm", f"The model {choice.model}")
    export_env_file(Path(".env"))
    # Without this, importing LiteLLM fetches a price list.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    from google.adk.models.lite_llm import LiteLlm

    return LiteLlm(model=choice.model, max_retries=0)
