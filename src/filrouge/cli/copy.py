"""`filrouge copy`: copy a store to another database."""

import pkgutil
import sys
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from filrouge import application
from filrouge.cli.operating import counted
from filrouge.errors import InvalidInput
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.progress import progress_bar
from filrouge.kit.terminal.printing import print_table, say

if TYPE_CHECKING:
    from filrouge.sql import Schema


def known_schemas() -> list["Schema"]:
    """The server's, and those of the installed applications."""
    from filrouge.server.schema import SERVER
    from filrouge.sql import Schema

    schemas = [SERVER]
    for each in application.installed():
        with application.isolated(each.name, "cannot load its schema"):
            schemas += [application.load(each.schema, Schema)] if each.schema else []
    return schemas


def _schema(name: str) -> "Schema":
    from filrouge.sql import Schema

    sys.path.append("")  # as `python -m` would, so that a project's own modules are found
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidInput(f"Cannot load the schema {name!r}: {error}.") from None
    finally:
        sys.path.remove("")
    if not isinstance(found, Schema):
        raise InvalidInput(f"{name!r} is not a filrouge.sql.Schema.")
    return found


@click.command("copy")
@click.argument("places", nargs=-1, required=True, metavar="[SOURCE] TARGET")
@click.option("--schema", multiple=True, metavar="MODULE:NAME", help="A Schema of your own.")
@click.option("--without", multiple=True, metavar="NAME", help="Leave this schema's tables behind.")
@db_option
@json_option
@blocking
async def command(
    places: tuple[str, ...],
    schema: tuple[str, ...],
    without: tuple[str, ...],
    db: str,
    as_json: bool,
) -> None:
    """Copy a store (SOURCE, else --db) into an empty one, such as from SQLite to PostgreSQL."""
    typed = click.get_current_context().get_parameter_source("db") is ParameterSource.COMMANDLINE
    if len(places) + typed > 2:
        raise click.UsageError("Give one source and one target.")
    from filrouge import Store
    from filrouge.store.admin import Admin

    source, target = (db, *places)[-2:]
    schemas = [*known_schemas(), *map(_schema, schema)]
    async with Store(target) as store:
        with progress_bar("Copying rows") as progress:
            rows = await Admin(store).copy_from(source, schemas, without, progress)
    if as_json:
        print_json({"rows": rows})
    else:
        print_table(["Table", "Rows"], rows.items())
        say(f"Copied {counted(rows['filrouge_sessions'], 'conversation')}.")
