"""`filrouge token`: who may use the server."""

from dataclasses import asdict

import click

from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.terminal import print_table, say


@click.group("token")
def command() -> None:
    """Create, list and revoke the access tokens of `filrouge serve`."""


@command.command()
@click.argument("user")
@click.option("--admin", is_flag=True, help="Reach every user's conversations.")
@json_option
@db_option
@blocking
async def create(user: str, admin: bool, as_json: bool, db: str) -> None:
    """Print a new token for USER. Only its hash is kept, so it is shown once."""
    from filrouge import Store
    from filrouge.server import tokens

    async with Store(db) as store:
        token, secret = await tokens.create(store, user, admin=admin)
    if as_json:
        print_json({"token": secret, **asdict(token)})
    else:
        say(secret)
        say(f"Token {token.id}, for {user}. To sign in, open SERVER/#token=TOKEN.", stderr=True)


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
        rows = [(t.id, t.user, "admin" if t.admin else "user", t.created) for t in found]
        print_table(["id", "user", "role", "created"], rows)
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
