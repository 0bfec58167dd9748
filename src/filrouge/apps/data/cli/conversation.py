"""The analyst in a terminal: its slash commands, and saving its plots."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from google.adk.models import BaseLlm

from filrouge import ConversationRunner, InvalidInput, Store, Turn
from filrouge.apps.data import ReadOptions, close_files, load_plot, open_file, report, saving
from filrouge.apps.data.agent import build_app
from filrouge.apps.data.cli.options import typed_options
from filrouge.apps.data.cli.printing import print_notices, print_profile
from filrouge.apps.data.datasets import DATASETS, Dataset, status
from filrouge.apps.data.opening import rows_of
from filrouge.apps.data.sandbox import Output
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.progress import progress_bar
from filrouge.kit.tables.messages import told
from filrouge.kit.terminal import Terminal, complain, print_table, say
from filrouge.kit.texts import Language

_OPEN_USAGE = "FILE [OPTION]..."
_PLOT_USAGE = "KIND X [Y] [from DATASET]"
_SAVE_USAGE = "FILE [DATASET | SELECT …]"
_SAVE_SECONDS = 3600
_SQL = re.compile(
    r"(?i)\(|--|/\*|(select|from|with|(un)?pivot|summarize|describe|show|values|table)[\s(*]"
)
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
        analyst = _AnalystTerminal(conv, plots, lang, has_model=model is not None)
        refused = await analyst.open_all(files, options)
        say(TEXTS(lang, "welcome", session=session), "dim")
        if model is None:
            say(TEXTS(lang, "no_model"), "dim")
        await analyst.terminal.run(None if files else lambda: analyst.list_datasets(""))
        if refused and not sys.stdin.isatty():  # a script must not take it for a success
            raise InvalidInput(TEXTS(lang, "not_opened", names=", ".join(refused)))


class _AnalystTerminal:
    """The analyst's terminal, and its slash commands."""

    def __init__(
        self,
        conv: ConversationRunner,
        plots: Path,
        lang: Language,
        *,
        has_model: bool,
    ) -> None:
        self.conv, self.plots, self.lang = conv, plots, lang
        on_text = self.ask_model if has_model else self.explain
        self.terminal = Terminal(conv, lang=lang, on_text=on_text, timeout_seconds=_TURN_SECONDS)
        for name, arguments, handler in [
            ("open", _OPEN_USAGE, self.open_typed),
            ("sheet", "NAME [from DATASET]", self.sheet),
            ("remove", "DATASET", self.remove),
            ("datasets", "", self.list_datasets),
            ("profile", "[DATASET] [ROWS COLUMNS]", self.profile),
            ("sql", "SELECT …", self.sql),
            ("plot", _PLOT_USAGE, self.plot),
            ("save", _SAVE_USAGE, self.save),
            ("forget", "", self.forget),
        ]:
            self.terminal.command(name, arguments, TEXTS(lang, f"help_{name}"))(handler)

    async def ask_model(self, text: str) -> None:
        await self.save_plots(await self.terminal.send(text))

    async def explain(self, text: str) -> None:
        await self.list_datasets("")
        say(TEXTS(self.lang, "no_model"))

    async def open_all(self, files: Sequence[Path], options: ReadOptions) -> list[str]:
        """Open those that can be read, and return the names of the others."""
        names, refused = [path.name for path in files], []
        for path in files:
            # 2023/sales.csv and 2024/sales.csv are two datasets.
            name = "_".join(path.absolute().parts[-2:]) if names.count(path.name) > 1 else None
            try:
                await self.open(path, options, name)
            except (InvalidInput, OSError) as error:
                refused.append(name or path.name)
                if len(refused) == len(files):
                    raise
                complain(told(error, self.lang))
        return refused

    async def open(self, path: Path, options: ReadOptions, name: str | None = None) -> None:
        with progress_bar(TEXTS(self.lang, "reading", name=path.name), counts=False) as bar:
            profile = await open_file(self.conv, path, name=name, options=options, on_progress=bar)
        self.say_opened(profile)

    def say_opened(self, profile: dict[str, Any]) -> None:
        shape = report.shape(profile["rows"], profile["column_count"], self.lang)
        say(TEXTS(self.lang, "opened", name=profile["name"], shape=shape, table=profile["table"]))
        print_notices(profile)

    async def open_typed(self, argument: str) -> None:
        typed, flags = re.split(r"(?: |$)(?=--[a-z]|$)", argument, maxsplit=1)
        if os.path.isfile(argument):
            typed, flags = argument, ""
        if not typed:
            raise InvalidInput(f"/open {_OPEN_USAGE}")
        options = typed_options(_words(flags))
        try:
            # A path dropped on a terminal comes quoted or escaped.
            path = typed if Path(typed).exists() else " ".join(_words(typed))
            await self.open(Path(path).expanduser(), options)
        except (InvalidInput, OSError) as error:
            raise InvalidInput(told(error, self.lang)) from error

    async def sheet(self, argument: str) -> None:
        sheet, _, dataset = argument.partition(" from ")
        if not sheet:
            raise InvalidInput("/sheet NAME [from DATASET]")
        args = {"sheet": _unquoted(sheet), "dataset": _unquoted(dataset)}
        self.say_opened(_result(await self.terminal.call("open_sheet", args)))

    async def remove(self, argument: str) -> None:
        result = _result(await self.terminal.call("remove_dataset", {"name": _unquoted(argument)}))
        say(TEXTS(self.lang, "removed", name=result["removed"]))

    async def save(self, argument: str) -> None:
        found = re.fullmatch(
            rf"""(?is)(["']?)(.+?\.({"|".join(get_args(saving.Format))}))\1(?:\s+(.*))?""", argument
        )
        if not found:
            raise InvalidInput(f"/save {_SAVE_USAGE}. {TEXTS(self.lang, 'which_format')}")
        path, source = Path(found[2]).expanduser(), found[4] or await self.last_shown()
        output = Output(path, found[3].lower(), _SAVE_SECONDS)
        try:
            path.touch(exist_ok=False)  # it may be the user's only copy of their data
        except FileExistsError:
            raise InvalidInput(TEXTS(self.lang, "exists", path=path)) from None
        except OSError as error:
            raise InvalidInput(str(error)) from error
        try:
            what = {"sql": source} if _SQL.match(source) else {"dataset": _unquoted(source)}
            state = await self.conv.state()
            rows, notices = await saving.save(rows_of(self.conv), state, output, self.lang, **what)
        except BaseException:
            path.unlink()
            raise
        print_notices({"notices": notices})
        say(TEXTS(self.lang, "saved_rows", path=path, rows=report.figure(rows, self.lang)))

    async def last_shown(self) -> str:
        """What was shown last: the SQL of a result, or the name of a dataset."""
        events = await self.conv.history()
        calls = {call.id: call.args or {} for e in events for call in e.get_function_calls()}
        for result in reversed([each for e in events for each in e.get_function_responses()]):
            response = result.response or {}
            if "types" in response:
                return str(response.get("sql") or calls[result.id]["sql"])
            if "table" in response:
                return str(response["name"])
        return ""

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


def _unquoted(argument: str) -> str:
    argument = argument.strip()
    return argument[1:-1] if re.fullmatch(r"""(["']).*\1""", argument) else argument


def _words(argument: str) -> list[str]:
    try:
        return shlex.split(argument)
    except ValueError:  # an apostrophe, as in chiffre_d'affaires
        return [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', argument)]
