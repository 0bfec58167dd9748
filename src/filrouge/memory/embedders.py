"""What turns texts into vectors: the local model, a provider's, or the user's own function."""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

from filrouge.errors import InvalidInput, MissingExtra

LOCAL = "local"
EmbedderChoice = str | Callable[[list[str]], Any]


class Embedder(NamedTuple):
    """Stored vectors carry the `name`. `embed` is also told whether the texts are queries."""

    name: str
    embed: Callable[[list[str], bool], Awaitable[Any]]
    is_function: bool = False


def check_embedder(choice: object) -> None:
    if choice is None:
        return
    if not (callable(choice) or choice == LOCAL or (isinstance(choice, str) and "/" in choice)):
        raise InvalidInput(
            '`embedder` is "local", PROVIDER/MODEL such as "ollama/embeddinggemma", or a function;'
            f" not {choice!r:.80}."
        )
    needed = ["numpy", *(["tokenizers", "huggingface_hub"] if choice == LOCAL else [])]
    if not all(map(find_spec, needed)):
        raise MissingExtra("memory", "Recall by meaning")


def embedder_for(choice: EmbedderChoice) -> Embedder:
    if callable(choice):
        name = getattr(choice, "__qualname__", type(choice).__qualname__)
        return Embedder(name, functools.partial(_call, choice), is_function=True)
    if choice == LOCAL:
        from filrouge.memory import local_model

        return Embedder(local_model.MODEL, functools.partial(_call, local_model.embed))
    from filrouge.memory.hosted_models import hosted_embedder

    return Embedder(*hosted_embedder(choice))


async def _call(function: Callable[[list[str]], Any], texts: list[str], are_queries: bool) -> Any:
    """In a thread, since a plain function may compute for long."""
    vectors = await asyncio.to_thread(function, texts)
    return await vectors if inspect.isawaitable(vectors) else vectors
