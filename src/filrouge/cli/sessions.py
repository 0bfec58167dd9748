"""`filrouge sessions`: list, show and search conversations."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from filrouge.cli.operating import app_filter, counted, existing_store, user_filter, when
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.terminal.printing import brief, say

if TYPE_CHECKING:
    from filrouge.store.admin import Conversation, Step

limit_option = click.option("--limit", default=50, show_default=True, help="How many on a page.")
cursor_option = click.option("--cursor", help="Where the previous page stopped.")


@click.group("sessions")
def command() -> None:
    """List, show and search conversations."""


def print_conversations(conversations: Iterable["Conversation"]) -> None:
    """Not a table that fits the terminal: it would fold the ids, which are there to be copied."""
    rows = [("Id", "App", "User", "Updated (UTC)", "Events", "Title")]
    rows += [
        (c.session_id, c.app_name, c.user_id, when(c.updated)[:16], str(c.events), c.title or "")
        for c in conversations
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    say(heading, "bold")
    say("\n".join(lines))


def _tell_more(cursor: str | None) -> None:
    if cursor:
        say(f"More: --cursor {cursor}", "dim")


@command.command("list")
@app_filter
@user_filter
@limit_option
@cursor_option
@db_option
@json_option
@blocking
async def list_(
    app: str | None, user: str | None, limit: int, cursor: str | None, db: str, as_json: bool
) -> None:
    """List conversations, the most recently active first."""
    async with existing_store(db) as admin:
        page = await admin.conversations(app, user, limit=limit, cursor=cursor)
        found = [await admin.titled(each) for each in page.items]
    if as_json:
        print_json({"sessions": list(map(vars, found)), "next_cursor": page.next_cursor})
    elif found:
        print_conversations(found)
        _tell_more(page.next_cursor)
    else:
        say("No conversations.")


@command.command()
@click.argument("words", nargs=-1, required=True)
@app_filter
@user_filter
@limit_option
@cursor_option
@db_option
@json_option
@blocking
async def search(
    words: tuple[str, ...],
    app: str | None,
    user: str | None,
    limit: int,
    cursor: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Find the messages that have all the WORDS, whatever their case and accents."""
    async with existing_store(db) as admin:
        page = await admin.search(" ".join(words), app, user, limit=limit, cursor=cursor)
    if as_json:
        print_json({"matches": list(map(vars, page.items)), "next_cursor": page.next_cursor})
        return
    heading = None
    for match in page.items:
        if heading != (heading := f"{match.session_id}  {match.app_name}  {match.user_id}"):
            say(f"{heading}  {match.title or ''}", "bold")
        say(f"  {match.position:>4}  {when(match.timestamp)}  {match.author}: {match.excerpt}")
    if not page.items:
        say("No message has these words.")
    _tell_more(page.next_cursor)


def _lines(step: "Step") -> Iterator[tuple[str, str]]:
    """Each line with its style. A bar sets what was said apart from what was done."""
    yield from ((f"| {line}", "") for line in step.text.splitlines())
    yield from ((f"file {kind}", "dim") for kind in step.files)
    yield from ((f"call {c['name']} {brief(c['args'])}", "cyan") for c in step.tool_calls)
    yield from ((f"result {r['name']} {brief(r['result'])}", "dim") for r in step.tool_results)
    for asked in step.approvals:
        yield f"approval of {asked['name']}{': pending' if asked['pending'] else ''}", "yellow"
    if step.output is not None:
        yield f"output {brief(step.output)}", "dim"
    yield from ((f"set {k} = {brief(value)}", "green") for k, value in step.state_delta.items())
    yield from ((f"delete {key}", "green") for key in step.deleted_keys)
    notes = {
        "transfer to": step.transfer,
        "summary": step.summary and brief(step.summary),
        "rewind to before": step.rewinds_to,
        "error": step.error,
    }
    yield from ((f"{label} {note}", "yellow") for label, note in notes.items() if note)


@command.command()
@click.argument("session_id")
@app_filter
@user_filter
@click.option("--last", type=click.IntRange(1), help="Only this many of the latest events.")
@click.option("--rewound", is_flag=True, help="Also show the events that were rewound.")
@db_option
@json_option
@blocking
async def show(
    session_id: str,
    app: str | None,
    user: str | None,
    last: int | None,
    rewound: bool,
    db: str,
    as_json: bool,
) -> None:
    """Show a timeline of authors, branches, tool calls and state changes."""
    async with existing_store(db) as admin:
        found = await admin.titled(await admin.find(session_id, app, user))
        steps = [s for s in await admin.timeline(found.address, last) if rewound or not s.rewound]
    if as_json:
        print_json(vars(found) | {"timeline": list(map(vars, steps))})
        return
    say(found.title or "(no title)", "bold")
    say(
        f"{found.session_id}, app {found.app_name}, user {found.user_id}, "
        f"{counted(found.events, 'event')}, {counted(found.total_tokens, 'token')}. Times are UTC.",
        "dim",
    )
    invocation = None
    for step in steps:
        if invocation != (invocation := step.invocation_id):
            say(f"\ninvocation {invocation}", "dim")
        branch = f"  [{step.branch}]" if step.branch else ""
        undone = "  (rewound)" if step.rewound else ""
        say(f"{step.position:>4}  {when(step.timestamp)}  {step.author}{branch}{undone}", "bold")
        for line, style in _lines(step):
            say(f"      {line}", style)
