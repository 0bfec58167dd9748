"""Turn the providers' many exceptions into one `ModelUnavailable` that holds no key."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from filrouge.adk.model_errors import raised_by_model
from filrouge.context.refusals import overflow_in
from filrouge.errors import FilrougeError, ModelFailure, ModelUnavailable
from filrouge.models.retries import UNREACHABLE, is_spent_quota, stated_wait, status_of
from filrouge.provider_settings import Choice

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_UNSAFE = r"(?i)content_?(filter|policy)|invalid_prompt|moderation|was flagged"
_LONGEST_DETAIL = 300


@contextmanager
def model_failures() -> Iterator[None]:
    """Raise `ModelUnavailable` in place of a failure of an agent's own ADK model.

        with model_failures():
            turn = await conv.turn("Hello")

    Other exceptions pass unchanged. Models from `choose_model` do this by themselves.
    """
    try:
        yield
    except FilrougeError:
        raise
    except Exception as error:
        cause = raised_by_model(error)
        if cause is None:
            raise
        raise explain(cause) from None


def explain_model_error(callback_context: object, llm_request: object, error: Exception) -> None:
    """An agent's last `on_model_error_callback`: it raises `ModelUnavailable`.

    ADK stores the text of the exception that ends a turn, so a key must be masked this early.
    """
    if not isinstance(error, FilrougeError) and raised_by_model(error):
        raise explain(error) from None


def explain(error: BaseException, choice: Choice | None = None) -> ModelUnavailable:
    """Say what happened and what to do. Raise it `from None`: the original may quote the key."""
    subject = f"The model {choice.model}".strip() if choice else "The agent's model"
    if choice and choice.base_url:
        subject += f" at {urlsplit(choice.base_url).netloc.rpartition('@')[2]}"
    named = choice is not None and choice.provider not in ("litellm", "custom")
    key = f"{choice.prefix}_API_KEY" if choice and named else "its API key"
    status = status_of(error)
    detail = _detail(error, choice)
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)

    if re.search(r"(?i)no api key|missing (key|credentials)|api_key client option", detail):
        key = "OPENAI_API_KEY" if "OpenAI" in kinds else key if choice else "GOOGLE_API_KEY"
        return ModelUnavailable(f"{subject} needs a key: set {key} in the environment or in .env.")
    overflow = overflow_in(error)
    if "Timeout" in kinds:
        return ModelUnavailable(f"{subject} did not answer in time. Try again.", reason="timeout")
    if re.search(UNREACHABLE, kinds) and not overflow:
        return ModelUnavailable(
            f"{subject} cannot be reached. Check that its server is running, and its address."
        )
    if re.search("AttributeError|JSONDecodeError|UnknownApiResponseError|UnreadableReply", kinds):
        return ModelUnavailable(
            f"{subject} gave an answer that cannot be read. Check its address. ({detail})"
        )
    http = f" (HTTP {status})" if status else ""
    reason: ModelFailure = "outage"
    if overflow:
        # In words that `overflow_in` reads back, since the server's own may be cut below.
        problem = f"says that the request is too large{http}."
        if overflow.context_tokens:
            problem += f" Its context size is {overflow.context_tokens:,} tokens."
        if overflow.prompt_tokens:
            problem += f" The request has {overflow.prompt_tokens:,} tokens."
    elif status in (400, 403, None) and re.search(_UNSAFE, f"{error} {detail}"):
        reason, problem = "refused", f"refused the request for safety{http}."
    # Gemini answers 400 to a wrong key.
    elif status in (401, 403) or (status == 400 and "API key" in detail):
        problem = f"refused the key{http}. Check {key}."
    elif status == 429:
        reason, problem = "rate_limit", f"is over its rate limit or quota{http}. {_advice(error)}"
    elif status in (408, 504):
        reason, problem = "timeout", f"did not answer in time{http}. Try again."
    elif status == 404:
        problem = f"was not found{http}. Check its name and address."
    elif status:
        problem = f"failed{http}." + (f" {_advice(error)}" if stated_wait(error) else "")
    else:
        return ModelUnavailable(f"{subject} failed: {detail or type(error).__name__}")
    said = f" It said: {detail}" if detail else ""
    return ModelUnavailable(f"{subject} {problem}{said}", reason=reason)


def _advice(error: BaseException) -> str:
    if is_spent_quota(error):
        return "Its credit or its daily quota is spent."
    wait = stated_wait(error)
    return f"It asks to wait {math.ceil(wait):,} s." if wait else "Wait and try again."


def _detail(error: BaseException, choice: Choice | None) -> str:
    body = getattr(error, "body", None)
    body = body if isinstance(body, dict) else {}
    text = str(body.get("message") or getattr(error, "message", None) or error)
    # OpenRouter passes on its provider's own words here.
    if isinstance(metadata := body.get("metadata"), dict) and metadata.get("raw"):
        text += f": {metadata['raw']}"
    secrets = [
        value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) > 7
    ]
    if choice and choice.api_key:
        secrets.append(choice.api_key)
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[key]")
    # Keys given in code are not in the environment, and servers quote keys half masked.
    text = re.sub(r"\b(sk-|AIza)[\w*.-]{6,}|(?<=Bearer )\S+|(?<=://)[^/\s]+(?=@)", "[key]", text)
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_DETAIL else text[:_LONGEST_DETAIL] + "…"
