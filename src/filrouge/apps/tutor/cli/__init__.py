"""`filrouge tutor`: a lesson, and the trainer's commands."""

from itertools import takewhile

import click

from filrouge.apps.tutor.cli.commands import import_file, progress, report, themes
from filrouge.kit.options import ForwardingGroup, blocking, conversation_options
from filrouge.kit.texts import choose_language


class _TutorGroup(ForwardingGroup):
    """The tutor's command, whose `--demo` takes several words."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Give `--demo 1 1 0` its one value: click has no option of any length."""
        if "--demo" in args:
            start = args.index("--demo") + 1
            values = list(takewhile(lambda arg: not arg.startswith("-"), args[start:]))
            args = [*args[:start], " ".join(values), *args[start + len(values) :]]
        return super().parse_args(ctx, args)


def _demo(_: click.Context, __: click.Parameter, value: str | None) -> list[bool] | None:
    if value is None:
        return None
    marks = value.replace(",", " ").split()
    if not marks or set(marks) - {"0", "1"}:
        raise click.BadParameter("give 1 for a right answer and 0 for a wrong one: --demo 1 1 0")
    return [mark == "1" for mark in marks]


@click.group(
    "tutor",
    cls=_TutorGroup,
    invoke_without_command=True,
    commands=[progress, themes, import_file, report],
)
@click.option(
    "--theme",
    help="python, sql, vocabulary, or your own. Default: python, or with a model your last one.",
)
@click.option(
    "--demo",
    callback=_demo,
    metavar="1 1 0 ...",
    help="Play a learner who answers right (1) or wrong (0), with no model. It counts.",
)
@conversation_options
@blocking
async def command(
    theme: str | None,
    demo: list[bool] | None,
    user: str,
    model: str | None,
    context_tokens: int | None,
    lang: str | None,
    db: str,
) -> None:
    """Revise Python, SQL or your team's own questions. Type /help for the commands."""
    if click.get_current_context().invoked_subcommand:
        return
    if demo and model not in (None, "none"):
        raise click.UsageError("--demo plays bank questions, so it takes no --model.")
    from filrouge import ConversationRunner, Store
    from filrouge.apps.tutor import bank
    from filrouge.apps.tutor.agent import build_app
    from filrouge.apps.tutor.cli.lesson import Lesson
    from filrouge.models import choose_model

    llm = None if demo else choose_model(model)
    async with Store(db) as store:
        known = await store.get_user_state(app_name="tutor", user_id=user)
        language = choose_language(lang or known.get("lang"))
        # What is left open, the lesson takes from the learner.
        state: dict[str, str] = {"lang": language} if lang else {}
        if theme is not None or llm is None:
            state["theme"] = await bank.open_theme(
                store, bank.DEFAULT_THEME if theme is None else theme
            )
        # A conversation for each terminal, so that each has its own open question.
        async with ConversationRunner(
            build_app(llm, lang=language),
            store=store,
            user_id=user,
            state=state,
            context_tokens=context_tokens,
        ) as conv:
            lesson = Lesson(conv, store, user, language, has_model=llm is not None)
            await (lesson.play(demo) if demo else lesson.run())
