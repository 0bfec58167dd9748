"""The options that the diligence commands share, and what they open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from filrouge.kit.options import (
    context_option,
    db_option,
    json_option,
    lang_option,
    model_option,
    together,
    user_option,
)
from filrouge.kit.tables import Account
from filrouge.kit.texts import Language, choose_language

if TYPE_CHECKING:
    from filrouge.apps.diligence.documents.sanctions import SanctionsList
    from filrouge.apps.diligence.dossiers import Dossiers

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

# Nobody is waiting on one line of a batch, so it sits out a longer 429.
BATCH_PATIENCE_SECONDS = 120

source_options = together(
    click.option(
        "--sanctions",
        type=FILE,
        multiple=True,
        help="A sanctions list, besides those of `diligence lists`. Repeatable.",
    ),
    click.option("--registry-url", metavar="URL", help="Base URL of the company search API."),
    click.option("--bodacc-url", metavar="URL", help="Base URL of BODACC's API."),
)
run_options = together(
    model_option,
    context_option,
    lang_option,
    click.option("--trace", is_flag=True, help="Print each event's author, branch and state keys."),
    click.option(
        "--timeout",
        type=click.IntRange(1, 86_400),
        default=600,
        metavar="SECONDS",
        help="For one supplier. Default: 600.",
    ),
    click.option(
        "--summary-timeout",
        type=click.IntRange(1, 86_400),
        default=90,
        metavar="SECONDS",
        help="For the model's summary, once the report is out. Default: 90.",
    ),
)
output_options = together(
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        help="A folder for the reports, or one file: .md or .html, or .csv for a ranking.",
    ),
    json_option,
    db_option,
    user_option,
)


@dataclass(frozen=True)
class Settings:
    """The options of one diligence command."""

    db: str
    user: str
    as_json: bool
    out: Path | None
    model: str | None = None
    context_tokens: int | None = None
    lang: str | None = None
    trace: bool = False
    timeout: int = 600
    summary_timeout: int = 90
    sanctions: tuple[Path, ...] = ()
    registry_url: str | None = None
    bodacc_url: str | None = None
    patience_seconds: float = 5
    demo: bool = False
    dry_run: bool = False
    accounts: list[Account] = field(default_factory=list)
    """How each file that the command was given was understood."""

    @property
    def language(self) -> Language:
        return choose_language(self.lang)

    @cached_property
    def lists(self) -> list["SanctionsList"]:
        from filrouge.apps.diligence.documents.sanctions import read_list

        readings = [read_list(path) for path in self.sanctions]
        self.accounts.extend(account for _, account in readings)
        return [source for source, _ in readings]

    @asynccontextmanager
    async def dossiers(self) -> AsyncIterator["Dossiers"]:
        from filrouge import Store
        from filrouge.apps.diligence.agent import build_app
        from filrouge.apps.diligence.dossiers import Dossiers
        from filrouge.apps.diligence.sources import connect
        from filrouge.models import choose_model

        patience = self.patience_seconds
        sources = connect(self.registry_url, self.bodacc_url, patience_seconds=patience)
        model, seconds = choose_model(self.model), self.summary_timeout
        app = build_app(model, sanctions=self.lists, sources=sources, summary_seconds=seconds)
        async with Store(self.db) as store:
            yield Dossiers(
                app, store, self.user, self.language, self.demo, self.timeout, self.context_tokens
            )
