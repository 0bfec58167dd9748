"""`filrouge model`: show the model in force, and try a tool call."""

import time
from typing import TYPE_CHECKING, Any

import click

from filrouge.errors import FilrougeError, ModelUnavailable
from filrouge.kit.options import blocking, context_option, json_option, model_option, print_json
from filrouge.kit.terminal.printing import say

if TYPE_CHECKING:
    from filrouge.context.limits import ContextSize
    from filrouge.models.llm import ChosenModel

_FIELDS = ("provider", "model", "address", "context_tokens", "context_source", "seconds", "error")


@click.command("model")
@model_option
@context_option
@click.option(
    "--timeout",
    type=click.IntRange(min=1),
    default=60,
    metavar="SECONDS",
    help="How long to wait for the model. Default: 60.",
)
@json_option
@blocking
async def command(
    model: str | None, context_tokens: int | None, timeout: int, as_json: bool
) -> None:
    """Show the model in force, and try one tool call on it.

    The exit status is 1 if the set-up does not work.
    """
    from filrouge.models.llm import ChosenModel
    from filrouge.provider_settings import choose, read_settings

    report: dict[str, Any] = dict.fromkeys(_FIELDS)
    chosen = ChosenModel(model="default")
    try:
        choice, connected = chosen.settle(choose(model, read_settings()))
        try:
            report["seconds"] = await _try_a_tool_call(chosen, timeout)
        finally:
            # After the call, which loads the model and finds the name of a server's only one.
            tokens, source = _in_force(await chosen.context_size(), context_tokens)
            report |= {"context_tokens": tokens, "context_source": source}
            report |= {"provider": choice.provider, "model": connected.model or None}
            report["address"] = choice.address
    except FilrougeError as error:
        report["error"] = str(error)
    if as_json:
        print_json({"ok": not report["error"], **report})
    elif report["provider"]:
        called = "failed" if report["error"] else f"works ({report['seconds']} s)"
        say(f"Provider   {report['provider']}")
        say(f"Model      {report['model'] or 'unknown'}")
        say(f"Address    {report['address'] or 'the provider’s own'}")
        say(f"Context    {report['context_tokens']:,} tokens ({report['context_source']})")
        say(f"Tool call  {called}")
    if report["error"]:
        raise click.ClickException(report["error"])


def _in_force(size: "ContextSize | None", asked: int | None) -> tuple[int, str]:
    from filrouge.context.limits import DEFAULT_CAP

    if size and size.tokens < (asked or DEFAULT_CAP) and not (asked and size.assumed):
        return size.tokens, size.source
    told = f"{size.source}: {size.tokens:,}" if size else "the model does not tell its own"
    return asked or DEFAULT_CAP, f"{'as set' if asked else 'the default cap'}; {told}"


async def _try_a_tool_call(model: "ChosenModel", timeout: int) -> float:
    """The seconds that it took. Raises if the model does not call the tool rightly."""
    from google.adk.agents import LlmAgent
    from google.adk.tools import ToolContext

    from filrouge import TurnTimeout, run_agent_turn

    cities = []

    def get_weather(city: str, tool_context: ToolContext) -> dict[str, str]:
        """Get the current weather in a city."""
        cities.append(city)
        tool_context.actions.skip_summarization = True
        return {"sky": "clear"}

    agent = LlmAgent(name="assistant", model=model, tools=[get_weather])
    started = time.monotonic()
    try:
        question = "What is the weather in Lyon? Use the tool."
        turn = await run_agent_turn(agent, question, timeout_seconds=timeout)
    except TurnTimeout:
        raise ModelUnavailable(
            f"The model did not answer in {timeout} s. If it is still loading, raise --timeout."
        ) from None
    if not any("lyon" in str(city).lower() for city in cities):
        did = "gave the tool wrong arguments" if turn.tool_calls else "did not call the tool"
        raise ModelUnavailable(
            f"The model answers, but {did}. Choose one that supports tools, and check that its "
            "server has them on (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice)."
        )
    return round(time.monotonic() - started, 1)
