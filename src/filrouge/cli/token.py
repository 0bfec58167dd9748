"""`filrouge token`: who may use the server."""

import re
from dataclasses import asdict

import click

from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.terminal import print_table, say

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def _duration(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5}) ?([smhd])", value.strip())):
        raise click.BadParameter("write it as 90s, 15m, 12h or 30d.")
    return int(found[1]) * _SECONDS[found[2]]


@click.group("token")
def command() -> None:
    """Create, list and revoke the access tokens of `filrouge serve`."""


@command.command()
@click.argument("user")
@click.option("--admin", is_flag=True, help="Reach every user's conversations.")
@click.option(
    "--expires-in",
    metavar="DURATION",
    callback=_duration,
    help="How long it lasts, as 15m, 12h or 30d. Default: until it is revoked.",
)
@json_option
@db_option
@blocking
async def create(user: str, admin: bool, expires_in: int | None, as_json: bool, db: str) -> None:
    """Print a new token for USER. Only its hash is kept, so it is shown once."""
    from filrouge import Store
    from filrouge.server import tokens

    async with Store(db) as store:
        token, secret = await tokens.create(store, user, admin=admin, seconds=expires_in)
    if as_json:
        print_json({"token": secret, **asdict(token)})
    else:
        say(secret)
        whose = f"for {user}, until {token.expires}" if token.expires else f"for {user}"
        say(f"Token {token.id}, {whose}. To sign in, open SERVER/#token=TOKEN.", stderr=True)


@command.command("list")
@click.argument("user", required=False)
@json_option
@db_option
@blocking
async def list_tokens(user: str | None, as_json: bool, db: str) -> None:
    """List the active tokens, or those of USER."""
    from filrouge import Store
    from filrouge.server import tokens

    async with Store(db) as store:
        found = await tokens.active(store, user)
    if as_json:
        print_json([asdict(token) for token in found])
    elif found:
        rows = [
            (t.id, t.user, "admin" if t.admin else "user", t.created, t.expires or "never")
            for t in found
        ]
        print_table(["id", "user", "role", "created", "expires"], rows)
    else:
        say("No active token. `filrouge token create USER` makes one.")


@command.command()
@click.argument("token", metavar="ID-OR-TOKEN")
@json_option
@db_option
@blocking
async def revoke(token: str, as_json: bool, db: str) -> None:
    """Revoke a token, at once and on every server."""
    from filrouge import Store
    from filrouge.server import tokens

    async with Store(db) as store:
        revoked = await tokens.revoke(store, token)
    if as_json:
        print_json(asdict(revoked))
    else:
        say(f"Revoked token {revoked.id} of {revoked.user}.")
