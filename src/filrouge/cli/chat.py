"""`filrouge chat`: talk to any agent folder."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from filrouge.errors import InvalidInput, ModelUnavailable
from filrouge.kit.options import blocking, context_option, db_option, model_option, user_option
from filrouge.kit.progress import progress_bar
from filrouge.kit.terminal import Terminal, say

if TYPE_CHECKING:
    from google.adk.apps import App

    from filrouge import Recall, Store


@click.command("chat")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--session", help="The conversation to resume or start. Default: your latest.")
@click.option("--new", is_flag=True, help="Start a new conversation.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=120,
    help="Seconds that a turn may take. Default: 120.",
)
@model_option
@context_option
@user_option
@db_option
@blocking
async def command(
    path: Path,
    session: str | None,
    new: bool,
    timeout: float,
    model: str | None,
    context_tokens: int | None,
    user: str,
    db: str,
) -> None:
    """Talk to the `root_agent` or `app` of the folder PATH, where you left off.

    --model replaces the model of every agent in it. Type /help for the commands.
    """
    if new and session:
        raise click.UsageError("Give --new or --session, not both.")
    from filrouge import ConversationRunner, Store
    from filrouge.agent_folder import declared_recall, load_app

    app, recall = load_app(path), declared_recall(path)
    _set_models(app, model)
    async with Store(db) as store:
        known = await _conversations(store, app.name, user)
        if known and not new:
            session = session or known[-1]
        async with ConversationRunner(
            app,
            store=store,
            user_id=user,
            session_id=session,
            context_tokens=context_tokens,
            recall=recall,
        ) as conv:
            if recall and recall.scope == "user":
                await _index(store, app.name, user, recall)
            verb = "Resuming" if session in known else "Starting"
            if sys.stdin.isatty():
                say(f"{verb} conversation {conv.session_id} with {app.name}. Try /help.", "dim")
            await Terminal(conv, timeout_seconds=timeout).run()


async def _index(store: "Store", app_name: str, user_id: str, recall: "Recall") -> None:
    """Now, with a progress bar, rather than during the first turn."""
    from filrouge.memory.upkeep import catch_up
    from filrouge.store import UserMemory

    # If the embedder fails, each turn says so.
    with contextlib.suppress(ModelUnavailable), progress_bar("Indexing memory") as progress:
        await catch_up(UserMemory(store, app_name, user_id), recall.embedder, progress)


async def _conversations(store: "Store", app_name: str, user_id: str) -> list[str]:
    """Their ids, the latest last."""
    sessions = (await store.list_sessions(app_name=app_name, user_id=user_id)).sessions
    return [each.id for each in sorted(sessions, key=lambda each: each.last_update_time)]


def _set_models(app: "App", spec: str | None) -> None:
    """Give `spec` to every agent, or the configured model to those that name none."""
    from google.adk.agents import LlmAgent

    from filrouge.check.structure import all_nodes
    from filrouge.models import choose_model

    agents = [node for node in all_nodes(app) if isinstance(node, LlmAgent)]
    if not spec:
        # A sub-agent inherits its parent's model.
        agents = [a for a in agents if not a.model and not isinstance(a.parent_agent, LlmAgent)]
    if agents and (model := choose_model(spec)):
        for agent in agents:
            agent.model = model
    elif agents and spec:
        raise InvalidInput("This agent needs a model, so --model cannot be none.")
