"""`filrouge state`: show, trace and edit state."""

import json
from typing import TYPE_CHECKING, Any

import click

from filrouge.cli.operating import confirm, existing_store, when
from filrouge.errors import InvalidInput
from filrouge.kit.options import blocking, db_option, json_option, print_json, together, yes_option
from filrouge.kit.terminal.printing import brief, say

if TYPE_CHECKING:
    from filrouge.store import Address


place_options = together(
    click.option("--app", metavar="NAME", help="Needed if there are several."),
    click.option("--user", metavar="ID", help="Needed if there are several."),
    click.option("--session", metavar="ID", help="Needed if there are several."),
    db_option,
    json_option,
)


@click.group("state")
def command() -> None:
    """Show, trace and edit state."""


def _named(address: "Address") -> dict[str, str | None]:
    return {field: name or None for field, name in address._asdict().items()}


@command.command()
@click.argument("session_id", required=False)
@place_options
@blocking
async def show(
    session_id: str | None,
    app: str | None,
    user: str | None,
    session: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Show the keys of an app, a user and a conversation."""
    from filrouge.store import Scope

    async with existing_store(db) as admin:
        address = await admin.locate(app, user, session_id or session, Scope.APP)
        scopes = await admin.state(address)
    if as_json:
        print_json(_named(address) | {scope.name.lower(): scopes.get(scope) for scope in Scope})
        return
    for scope, name in zip(Scope, address, strict=True):
        kind = scope.name.lower()
        if not name:
            say(f"Give --{kind} to see one {kind}'s keys.", "dim")
            continue
        say(f"{kind} {name}", "bold")
        for key, value in scopes[scope].items():
            say(f"  {key} = {json.dumps(value, ensure_ascii=False)}")
        if not scopes[scope]:
            say("  (no keys)", "dim")


@command.command()
@click.argument("key")
@place_options
@blocking
async def log(
    key: str, app: str | None, user: str | None, session: str | None, db: str, as_json: bool
) -> None:
    """Show each value that KEY has had, who wrote it, and what it overwrote."""
    from filrouge.store.admin import check_stored_key

    async with existing_store(db) as admin:
        changes = await admin.trace(check_stored_key(key), app, user, session)
    if as_json:
        print_json(list(map(vars, changes)))
    elif not changes:
        say(f"Nothing has written {key!r}.")
    for change in () if as_json else changes:
        origin = {
            "user": change.user_id,
            "session": change.session_id,
            "agent": change.agent,
            "tool": change.tool,
        }
        writer = ", ".join(f"{label} {name}" for label, name in origin.items() if name)
        say(f"{when(change.timestamp)} UTC  {writer}", "bold")
        old, new = _where_they_differ(change.previous, change.value)
        if change.previous is not None:
            say(f"  - {old}", "red")
        say("  deleted" if change.deleted else f"  + {new}", "green")


def _where_they_differ(old: Any, new: Any, width: int = 200) -> list[str]:
    """Long values often share their start, so they are cut around their first difference."""
    texts = [json.dumps(value, ensure_ascii=False) for value in (old, new)]
    differences = (i for i, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
    start = next(differences, min(map(len, texts))) - width // 4
    if start > 0 and max(map(len, texts)) > width:
        texts = [f"…{text[start:]}" for text in texts]
    return [text if len(text) <= width else f"{text[: width - 1]}…" for text in texts]


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith(("{", "[", '"')):
            raise InvalidInput(f"The value looks like JSON, but is not: {error}.") from None
        return text


async def _edit(
    key: str, text: str | None, place: tuple[str | None, ...], db: str, yes: bool, as_json: bool
) -> None:
    from filrouge.events.values import decode_value
    from filrouge.store import scope_of
    from filrouge.store.admin import check_stored_key

    scope = scope_of(check_stored_key(key))
    async with existing_store(db) as admin:
        app, user, session = place
        address = (await admin.locate(app, user, session, scope)).scope(scope)
        kind, name = scope.name.lower(), address[scope]
        where = f"{kind} {name}"
        if text is None:
            if key not in (await admin.state(address))[scope]:
                raise InvalidInput(f"There is no key {key!r} in {kind} {name!r}.")
            confirm(f"Delete {key} from {where}?", yes)
        await admin.set_key(address, key, text)
    value = decode_value(text)
    if as_json:
        print_json(_named(address) | {"key": key, "value": value, "deleted": text is None})
    elif text is None:
        say(f"Deleted {key} from {where}. Its values stay in `filrouge state log`.")
    else:
        say(f"Set {key} = {brief(value)} in {where}.")


# So that a negative number is a value, not an option.
@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@place_options
@blocking
async def set_(
    key: str,
    value: str,
    app: str | None,
    user: str | None,
    session: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Set KEY to VALUE, which is JSON or else plain text. It is safe while a turn runs."""
    from filrouge.events.values import encode_value

    if value.startswith("--"):
        raise click.NoSuchOption(value)
    await _edit(key, encode_value(key, _parse(value)), (app, user, session), db, True, as_json)


@command.command()
@click.argument("key")
@yes_option
@place_options
@blocking
async def delete(
    key: str,
    yes: bool,
    app: str | None,
    user: str | None,
    session: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Delete KEY. It is safe while a turn runs."""
    await _edit(key, None, (app, user, session), db, yes, as_json)
