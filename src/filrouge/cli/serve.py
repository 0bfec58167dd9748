"""`filrouge serve`: the HTTP API and the web page."""

import asyncio
import ipaddress
import re
from collections.abc import Callable
from typing import Any

import click

from filrouge import application
from filrouge.errors import ConfigurationError
from filrouge.kit.options import conversation_options
from filrouge.kit.terminal import say
from filrouge.kit.texts import choose_language
from filrouge.server.config import MEGABYTE, Config, Limits, OpenID, is_loopback

_DEFAULT = Limits()
_HOST = r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(:[0-9]+)?"


def _matching(pattern: str, example: str) -> Callable[..., tuple[str, ...]]:
    def check(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        values = tuple(value.lower().removesuffix("/") for value in values)
        if not all(re.fullmatch(pattern, value) for value in values):
            raise click.BadParameter(f"write it as {example}.")
        return values

    return check


def _networks(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(str(ipaddress.ip_network(value, strict=False)) for value in values)
    except ValueError:
        raise click.BadParameter("write it as 10.0.0.5 or 10.0.0.0/24.") from None


def _number(name: str, default: float | None, text: str) -> Callable[[Any], Any]:
    return click.option(
        name,
        type=click.IntRange(1, 10**12),
        metavar="N",
        default=default,
        help=text if default is None else f"{text} Default: {default:g}.",
    )


@click.command("serve")
@click.argument("folders", nargs=-1, metavar="[AGENT_FOLDERS]...")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000.")
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, help="Processes. Default: 1.")
@click.option("--only", multiple=True, metavar="APP", help="Serve only this one. Repeatable.")
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    callback=_matching(_HOST, "agents.example.com"),
    help="A name by which clients reach the server. Repeatable.",
)
@click.option(
    "--allow-origin",
    multiple=True,
    metavar="URL",
    callback=_matching(f"https?://{_HOST}", "https://www.example.com"),
    help="Another site whose pages may call the API. Repeatable.",
)
@click.option("--identity-header", metavar="NAME", help="Where a reverse proxy names the user.")
@click.option(
    "--trusted-proxy",
    multiple=True,
    metavar="ADDRESS",
    callback=_networks,
    help="The address or network of that proxy. Repeatable.",
)
@click.option(
    "--admin-header",
    metavar="NAME=VALUE",
    help="A header in which that proxy lists the user's groups, and the admins' group.",
)
@click.option("--oidc-issuer", metavar="URL", help="Take this OpenID Connect issuer's JWTs.")
@click.option("--oidc-audience", metavar="NAME", help="The `aud` that they must have.")
@click.option("--oidc-user-claim", metavar="NAME", help="The user's id in them. Default: sub.")
@click.option("--oidc-admin-claim", metavar="NAME=VALUE", help="What makes their user an admin.")
@click.option(
    "--admin",
    multiple=True,
    metavar="USER",
    help="An admin among the users that the proxy or the issuer names. Repeatable.",
)
@_number("--max-body-mb", _DEFAULT.body_bytes // MEGABYTE, "A JSON body.")
@_number("--max-upload-mb", _DEFAULT.upload_bytes // MEGABYTE, "One file.")
@_number("--max-stored-mb", _DEFAULT.stored_bytes // MEGABYTE, "A user's files in one app.")
@_number("--max-history-mb", _DEFAULT.history_bytes // MEGABYTE, "Their events and keys there.")
@_number("--max-conversations", _DEFAULT.conversations, "Their conversations there.")
@_number("--max-conversation-mb", _DEFAULT.conversation_bytes // MEGABYTE, "One conversation.")
@_number("--max-state-mb", _DEFAULT.state_bytes // MEGABYTE, "Its session keys.")
@_number("--max-queue", _DEFAULT.conversation_queue, "Turns under way in one conversation.")
@_number("--rate", _DEFAULT.requests_per_minute, "A user's requests in a minute.")
@_number("--timeout", _DEFAULT.turn_seconds, "Seconds for a turn, with its wait.")
@_number("--user-tokens-per-day", None, "Model tokens for a user in one app.")
@_number("--app-tokens-per-day", None, "Model tokens for one app.")
@conversation_options
def command(port: int, workers: int, user: str, **options: Any) -> None:
    """Serve the installed applications and your own agents, with an API and a web page.

    Each folder is an agent, or holds several. The first start on a database prints a link that
    signs in --user; `filrouge token` makes more.
    """
    config = _config(**options)
    if config.db in (":memory:", "sqlite://", "sqlite:///:memory:"):
        raise click.UsageError("The server needs a database on disk: give --db a path or a URL.")
    from filrouge.server import running
    from filrouge.server.app import create_app

    running.configure_logs()
    app = create_app(config)
    with running.listen(config.host, port) as listener:
        secret = asyncio.run(_first_token(config, user))
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"

        def announce() -> None:
            apps = app.state.server.apps
            say(f"Serving {', '.join(apps)} on {url}")
            if not all(served.has_model for served in apps.values()):
                say("No model is configured: tools and buttons work, free text does not.")
            if not is_loopback(config.host):
                say("This is plain HTTP on the network: put a TLS proxy in front of it.")
            if secret:
                say(f"Sign in as {user}: {url}/#token={secret}")
            elif not (config.identity_header or config.openid):
                say("To sign in, make a token: filrouge token create USER")

        running.serve(app, config, listener, workers, announce)


def _add_options(declared: application.Application) -> list[str]:
    """Add an application's options to the command, and return their parameters' names."""
    taken = {"--help", "-h", *(name for each in command.params for name in _names(each))}
    with application.isolated(declared.name, "gets no options"):
        if clash := taken & {name for each in declared.serve_options for name in _names(each)}:
            raise ConfigurationError(f"{min(clash)} is taken")
        if any(each.required for each in declared.serve_options):
            raise ConfigurationError("a required option would stop every server that lacks it")
        command.params.extend(declared.serve_options)
        return [each.name for each in declared.serve_options if each.name and each.expose_value]
    return []


def _names(option: click.Parameter) -> list[str]:
    return [*option.opts, *option.secondary_opts, option.name or ""]


_OPTIONS_OF = {each.name: _add_options(each) for each in application.installed()}


def _config(**options: Any) -> Config:
    if bool(options["identity_header"]) != bool(options["trusted_proxy"]):
        raise click.UsageError("--identity-header and --trusted-proxy go together.")
    if (groups := options["admin_header"]) is not None:
        if not options["identity_header"]:
            raise click.UsageError("--admin-header needs --identity-header.")
        if not all(groups.partition("=")):
            raise click.UsageError("Write --admin-header as NAME=VALUE, such as X-Groups=staff.")
    if options["admin"] and not (options["identity_header"] or options["oidc_issuer"]):
        raise click.UsageError(
            "--admin needs --identity-header or --oidc-issuer. "
            "For a token, use `filrouge token create USER --admin`."
        )
    if not options["host"].strip():
        raise click.UsageError("--host is empty. To listen on every address, give 0.0.0.0.")
    caps = {f"{scope}_per_day": options[f"{scope}_tokens_per_day"] for scope in ("user", "app")}
    as_given = ("db", "folders", "only", "host", "identity_header", "admin_header", "model")
    return Config(
        **{name: options[name] for name in as_given},
        context_tokens=options["context_tokens"],
        allowed_hosts=options["allow_host"],
        allowed_origins=options["allow_origin"],
        trusted_proxies=options["trusted_proxy"],
        openid=_openid(options),
        admins=options["admin"],
        lang=choose_language(options["lang"]),
        application_options={
            name: {key: options[key] for key in keys} for name, keys in _OPTIONS_OF.items()
        },
        budget={scope: cap for scope, cap in caps.items() if cap},
        limits=Limits(
            body_bytes=options["max_body_mb"] * MEGABYTE,
            upload_bytes=options["max_upload_mb"] * MEGABYTE,
            stored_bytes=options["max_stored_mb"] * MEGABYTE,
            history_bytes=options["max_history_mb"] * MEGABYTE,
            conversations=options["max_conversations"],
            conversation_bytes=options["max_conversation_mb"] * MEGABYTE,
            state_bytes=options["max_state_mb"] * MEGABYTE,
            requests_per_minute=options["rate"],
            conversation_queue=options["max_queue"],
            turn_seconds=options["timeout"],
        ),
    )


def _openid(options: dict[str, Any]) -> OpenID | None:
    names = ("issuer", "audience", "user_claim", "admin_claim")
    given = {name: value for name in names if (value := options[f"oidc_{name}"]) is not None}
    if given and not {"issuer", "audience"} <= given.keys():
        raise click.UsageError("Give both --oidc-issuer and --oidc-audience.")
    return OpenID(**given) if given else None


async def _first_token(config: Config, user: str) -> str | None:
    """Also shows, before any worker starts, whether the database can be used."""
    from filrouge import Store
    from filrouge.server import tokens

    async with Store(config.db) as store:
        if await tokens.ever_created(store) or config.identity_header or config.openid:
            return None
        return (await tokens.create(store, user))[1]
