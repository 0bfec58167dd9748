"""The analyst in a terminal: its slash commands, and saving its plots."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.adk.models import BaseLlm

from filrouge import ConversationRunner, InvalidInput, Store, Turn
from filrouge.apps.data import ReadOptions, close_files, load_plot, open_file, report
from filrouge.apps.data.agent import build_app
from filrouge.apps.data.cli.printing import print_notices, print_profile
from filrouge.apps.data.datasets import DATASETS, Dataset, status
from filrouge.apps.data.opening import rows_of
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.progress import progress_bar
from filrouge.kit.terminal import Terminal, print_table, say
from filrouge.kit.texts import Language

_PLOT_USAGE = "KIND X [Y] [from DATASET]"
_TURN_SECONDS = 600  # a large file that has changed is read again within the turn


async def converse(
    *,
    files: Sequence[Path],
    options: ReadOptions,
    session: str,
    plots: Path,
    db: str,
    user: str,
    model: BaseLlm | None,
    context_tokens: int | None,
    lang: Language,
) -> None:
    app = build_app(model, lang=lang)
    async with (
        Store(db) as store,
        ConversationRunner(
            app, store=store, user_id=user, session_id=session, context_tokens=context_tokens
        ) as conv,
    ):
        analyst = _AnalystTerminal(conv, options, plots, lang, has_model=model is not None)
        names = [path.name for path in files]
        for path in files:
            # 2023/sales.csv and 2024/sales.csv are two datasets.
            alike = names.count(path.name) > 1
            await analyst.open(path, "_".join(path.absolute().parts[-2:]) if alike else None)
        say(TEXTS(lang, "welcome", session=session), "dim")
        if model is None:
            say(TEXTS(lang, "no_model"), "dim")
        await analyst.terminal.run(None if files else lambda: analyst.list_datasets(""))


class _AnalystTerminal:
    """The analyst's terminal, and its slash commands."""

    def __init__(
        self,
        conv: ConversationRunner,
        options: ReadOptions,
        plots: Path,
        lang: Language,
        *,
        has_model: bool,
    ) -> None:
        self.conv, self.options, self.plots, self.lang = conv, options, plots, lang
        on_text = self.ask_model if has_model else self.explain
        self.terminal = Terminal(conv, lang=lang, on_text=on_text, timeout_seconds=_TURN_SECONDS)
        for name, arguments, handler in [
            ("open", "FILE", self.open_typed),
            ("datasets", "", self.list_datasets),
            ("profile", "[DATASET] [ROWS COLUMNS]", self.profile),
            ("sql", "SELECT …", self.sql),
            ("plot", _PLOT_USAGE, self.plot),
            ("forget", "", self.forget),
        ]:
            self.terminal.command(name, arguments, TEXTS(lang, f"help_{name}"))(handler)

    async def ask_model(self, text: str) -> None:
        await self.save_plots(await self.terminal.send(text))

    async def explain(self, text: str) -> None:
        await self.list_datasets("")
        say(TEXTS(self.lang, "no_model"))

    async def open(self, path: Path, name: str | None = None) -> None:
        with progress_bar(TEXTS(self.lang, "reading", name=path.name), counts=False) as bar:
            profile = await open_file(
                self.conv, path, name=name, options=self.options, on_progress=bar
            )
        shape = report.shape(profile["rows"], profile["column_count"], self.lang)
        say(TEXTS(self.lang, "opened", name=profile["name"], shape=shape, table=profile["table"]))
        print_notices(profile)

    async def open_typed(self, argument: str) -> None:
        if not argument:
            raise InvalidInput("/open FILE")
        try:
            # A path dropped on a terminal comes quoted or escaped.
            path = argument if Path(argument).exists() else " ".join(_words(argument))
            await self.open(Path(path).expanduser())
        except OSError as error:
            raise InvalidInput(str(error)) from error

    async def list_datasets(self, argument: str) -> None:
        rows = []
        for name, saved in (await self.conv.state()).get(DATASETS.name, {}).items():
            dataset = Dataset(**saved)
            file = TEXTS(self.lang, f"file_{await status(rows_of(self.conv), dataset)}")
            rows.append((name, dataset.table, dataset.rows, dataset.column_count, file))
        if rows:
            print_table(TEXTS(self.lang, "dataset_headers").split(","), rows)
        else:
            say(TEXTS(self.lang, "no_dataset"))

    async def profile(self, argument: str) -> None:
        stated = re.fullmatch(r"(?:(.*?) +)?(\d{1,15})(?: *[x×*] *| +)(\d{1,15})", argument[:500])
        args: dict[str, Any] = {"name": (stated[1] or "" if stated else argument).strip("\"'")}
        if stated:
            args |= {"rows": int(stated[2]), "columns": int(stated[3])}
        print_profile(_result(await self.terminal.call("dataset_profile", args)), self.lang)

    async def sql(self, argument: str) -> None:
        result = _result(await self.terminal.call("query", {"sql": argument}))
        print_notices(result)
        print_table(result["columns"], result["rows"])
        if result["truncated"]:
            say(TEXTS(self.lang, "truncated", rows=len(result["rows"])), "yellow")

    async def plot(self, argument: str) -> None:
        words, args = _words(argument), {}
        if len(words) > 3 and words[-2].lower() == "from":
            words, args["dataset"] = words[:-2], words[-1]
        if not 2 <= len(words) <= 3:
            raise InvalidInput(f'/plot {_PLOT_USAGE}: /plot bar region "Unit price"')
        args |= zip(("kind", "x", "y"), words, strict=False)
        turn = await self.terminal.call("plot", args)
        print_notices(_result(turn))
        await self.save_plots(turn)

    async def forget(self, argument: str) -> None:
        await close_files(self.conv)
        await self.terminal.forget()

    async def save_plots(self, turn: Turn) -> None:
        owner = {"app_name": self.conv.app_name, "user_id": self.conv.user_id}
        for call in turn.tool_calls:
            result = call.result or {}
            plot_id = result.get("plot_id")
            if plot_id and (
                png := await load_plot(self.conv.session_service, plot_id=plot_id, **owner)
            ):
                path = self.plots / f"{result['kind']}-{plot_id[:8]}.png"
                try:
                    self.plots.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(png)
                except OSError as error:
                    raise InvalidInput(f"{error}. Choose another folder with --plots.") from error
                say(TEXTS(self.lang, "saved", path=path))


def _result(turn: Turn) -> dict[str, Any]:
    result = turn.tool_calls[-1].result or {}
    if "error" in result:
        tables = ", ".join(result.get("tables", ()))
        raise InvalidInput(result["error"] + (f"\nTables: {tables}" if tables else ""))
    return result


def _words(argument: str) -> list[str]:
    try:
        return shlex.split(argument)
    except ValueError:  # an apostrophe, as in chiffre_d'affaires
        return [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', argument)]
