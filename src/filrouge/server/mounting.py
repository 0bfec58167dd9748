"""The server as one part of another ASGI application."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from google.adk.apps import App
from google.adk.models import BaseLlm
from google.adk.workflow import BaseNode

from filrouge.application import CLIENT_ANSWERS, find
from filrouge.conversation import Budget
from filrouge.conversation.settings import guarded_app
from filrouge.errors import ConfigurationError
from filrouge.kit.texts import choose_language
from filrouge.memory.recall import Recall, as_recall
from filrouge.models import choose_model
from filrouge.server import loading
from filrouge.server.access import Identify
from filrouge.server.app import Api, create_app
from filrouge.server.config import ANY_HOST, Config, Limits, OpenID
from filrouge.server.served import ServedApp


@dataclass(frozen=True)
class ServedAgent:
    """An agent or an `App`, with what a client may call, write and answer, and its recall."""

    agent: App | BaseNode
    client_tools: Sequence[object] = ()
    client_keys: Sequence[object] = ()
    client_answers: Sequence[str] = CLIENT_ANSWERS
    recall: Recall | None = None


Offered = str | os.PathLike[str] | App | BaseNode | ServedAgent


def asgi_app(
    *apps: Offered,
    db: str | os.PathLike[str],
    identify: Identify | None = None,
    openid: OpenID | None = None,
    model: BaseLlm | str | None = None,
    lang: str = "en",
    limits: Limits | None = None,
    budget: Budget | None = None,
    context_tokens: int | None = None,
    allowed_origins: Sequence[str] = (),
    options: Mapping[str, Mapping[str, Any]] | None = None,
) -> Api:
    """The API and the page of `filrouge serve`, to mount under any prefix.

    Each of `apps` is an agent, an `App`, a `ServedAgent`, an installed application's name, or the
    path of an agent folder. `identify(request)` gives a user's id, an `Identity`, or None for a
    caller who is not signed in. Without it, callers send filrouge's tokens, or those of `openid`.

    It starts with its first request. Give its `lifespan` to the host, so that a shutdown lets the
    running turns finish.
    """
    if not apps:
        raise ConfigurationError("Give asgi_app at least one agent, folder or application.")
    if identify and openid:
        raise ConfigurationError("Give `identify` or `openid`, not both.")
    config = Config(
        os.fspath(db),
        allowed_hosts=(ANY_HOST,),  # the host application knows its own names
        allowed_origins=tuple(origin.lower().removesuffix("/") for origin in allowed_origins),
        openid=openid,
        context_tokens=context_tokens,
        lang=choose_language(lang),
        application_options={name: dict(given) for name, given in (options or {}).items()},
        budget={scope: cap for scope, cap in asdict(budget).items() if cap is not None}
        if budget
        else {},
        limits=limits or Limits(),
    )
    lent = model if isinstance(model, BaseLlm) else choose_model(model)
    served: dict[str, ServedApp] = {}
    for each in (found for offered in apps for found in _loaded(offered, lent, config)):
        if served.setdefault(each.name, each) is not each:
            raise ConfigurationError(f"Two applications are named {each.name}.")
    return create_app(config, served, identify)


def _loaded(offered: Offered, model: BaseLlm | None, config: Config) -> list[ServedApp]:
    if isinstance(offered, str) and (declared := find(offered)):
        return [loading.from_declaration(declared, model, config)]
    if isinstance(offered, str | os.PathLike):
        found = loading.from_folders(offered)
    else:
        found = [_from_code(offered if isinstance(offered, ServedAgent) else ServedAgent(offered))]
    for each in found:
        loading.lend(model, each.app)
    return found


def _from_code(offered: ServedAgent) -> ServedApp:
    agent = offered.agent
    if not isinstance(agent, App | BaseNode):
        raise ConfigurationError(f"asgi_app cannot serve a {type(agent).__name__}.")
    app = guarded_app(agent if isinstance(agent, App) else App(name=agent.name, root_agent=agent))
    return ServedApp(
        app.name,
        app,
        client_tools=tuple(map(loading.name_of, offered.client_tools)),
        client_keys=tuple(map(loading.name_of, offered.client_keys)),
        client_answers=tuple(offered.client_answers),
        recall=as_recall(offered.recall),
    )
