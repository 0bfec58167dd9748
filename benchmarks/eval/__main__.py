"""Plays each application's tasks on a model, and prints how it did."""

import asyncio
import json
import pkgutil
from importlib import import_module

import click
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm

from benchmarks.eval import report, tasks
from benchmarks.eval.harness import Result, Task, play
from filrouge import FilrougeError, run_agent_turn
from filrouge.kit.options import context_option, model_option
from filrouge.models import choose_model


class BadSetUp(click.ClickException):
    exit_code = 2


def select(names: tuple[str, ...]) -> list[Task]:
    """The tasks whose `application/name` starts with one of `names`, or else all."""
    known = [
        Task(f"{module.name}/{task.name}", task.play)
        for module in pkgutil.iter_modules(tasks.__path__)
        for task in import_module(f"{tasks.__name__}.{module.name}").TASKS
    ]
    for name in names:
        if not any(task.name.startswith(name) for task in known):
            listed = ", ".join(task.name for task in known)
            raise BadSetUp(f"No task starts with {name!r}. The tasks are: {listed}.")
    return [task for task in known if task.name.startswith(names or "")]


async def working_model(spec: str | None) -> BaseLlm:
    """One request tells a wrong address from a weak model, and loads a local one."""
    try:
        if (model := choose_model(spec)) is None:
            raise BadSetUp("Name a model: make eval MODEL=http://127.0.0.1:11434/v1")
        turn = await run_agent_turn(LlmAgent(name="probe", model=model), "Say hello.")
    except FilrougeError as error:
        raise BadSetUp(str(error)) from None
    click.echo(f"Model: {turn.model_calls[0].model or model.model}")
    return model


async def play_all(chosen: list[Task], spec: str | None, context: int | None) -> list[Result]:
    model, results = await working_model(spec), []
    for task in chosen:
        results.append(await play(task, model, context))
        click.echo(report.line(results[-1]))
    return results


@click.command()
@click.argument("names", nargs=-1)
@model_option
@context_option
@click.option("--save", type=click.File("w", "utf-8", lazy=False), help="Write transcripts here.")
@click.option("--at-least", type=click.FloatRange(0, 1), default=0.9, help="Pass rate for exit 0.")
def main(names, model, context_tokens, save, at_least) -> None:
    """NAMES select an application (tutor), a language (tutor/fr) or a task."""
    results = asyncio.run(play_all(select(names), model, context_tokens))
    by_application: dict[str, list[Result]] = {}
    for result in results:
        by_application.setdefault(result.task.partition("/")[0], []).append(result)
    for name, its_results in by_application.items():
        click.echo("\n".join(["", *report.summary(name, its_results)]))
    if save:
        json.dump(list(map(vars, results)), save, ensure_ascii=False, indent=1)
    if min(map(report.pass_rate, by_application.values())) < at_least:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
