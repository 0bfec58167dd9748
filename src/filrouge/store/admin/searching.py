"""Finds the messages that have all of some words, in any conversation."""

from dataclasses import dataclass

from google.adk.events import Event

from filrouge.errors import InvalidInput
from filrouge.events.outline import Outline
from filrouge.events.words import MAX_INDEXED_CHARACTERS, text_of, words_of
from filrouge.folding import fold
from filrouge.store.database import SEQ_BITS, SEQ_MASK, Database, Row
from filrouge.store.filters import narrowed
from filrouge.store.queries.listing import Page, bad_cursor, check_limit

MAX_WORDS = 32
EXCERPT_LENGTH = 160
_PAST_THE_END = 2**63 - 1

# The index drives the query, and only the rows that are kept are read. Without OFFSET 0,
# PostgreSQL walks all the events from the newest, in the hope of an early match.
_MATCHING = {
    "sqlite": "SELECT rowid AS id FROM filrouge_search WHERE filrouge_search MATCH ?",
    "postgres": "SELECT id FROM filrouge_events"
    " WHERE words IS NOT NULL AND filrouge_lexemes(id, words) @@ ?::text::tsquery OFFSET 0",
}


@dataclass(frozen=True)
class Match:
    """A message that a search found."""

    app_name: str
    user_id: str
    session_id: str
    title: str | None
    position: int
    author: str
    timestamp: float
    excerpt: str


def _excerpt(text: str, word: str) -> str:
    text = " ".join(text[:MAX_INDEXED_CHARACTERS].split())
    step = EXCERPT_LENGTH // 4  # folding changes lengths, so look piece by piece
    hits = (i for i in range(0, len(text), step) if word in fold(text[i : i + 2 * step]))
    start = next(hits, 0) if len(text) > EXCERPT_LENGTH else 0
    end = start + EXCERPT_LENGTH
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _is_live_message(row: Row, words: list[str]) -> bool:
    """Format 1 also indexed the words of tools' results and of files."""
    said = text_of(Event.model_validate_json(row["body"]).content)
    is_live = Outline.parse(row["marks"]).is_live(row["id"] & SEQ_MASK)
    return is_live and set(words) <= set(words_of(said))


def _match(row: Row, word: str) -> Match:
    event = Event.model_validate_json(row["body"])
    return Match(
        app_name=row["app_name"],
        user_id=row["user_id"],
        session_id=row["session_id"],
        title=row["title"],
        position=row["id"] & SEQ_MASK,
        author=event.author,
        timestamp=event.timestamp,
        excerpt=_excerpt(text_of(event.content), word),
    )


async def search_messages(
    db: Database,
    text: str,
    app_name: str | None,
    user_id: str | None,
    limit: int,
    cursor: str | None,
) -> Page[Match]:
    check_limit(limit)
    words = words_of(text)
    if not 1 <= len(words) <= MAX_WORDS:
        raise InvalidInput(f"Search for 1 to {MAX_WORDS} words; {text!r:.60} has {len(words)}.")
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise bad_cursor(cursor)
    if db.dialect == "sqlite":
        wanted = " ".join(f'"{word}"' for word in words)
    else:
        wanted = " & ".join(f"'{word}:':*" for word in words)
    where, args = narrowed(app_name=app_name, user_id=user_id)
    query = (
        "SELECT hit.id, app_name, user_id, session_id, title, marks,"
        " (SELECT body FROM filrouge_events WHERE id = hit.id) AS body"
        f" FROM ({_MATCHING[db.dialect]}) AS hit CROSS JOIN filrouge_sessions"
        f" WHERE sid = hit.id >> {SEQ_BITS} AND hit.id < ? AND {where}"
        f" ORDER BY hit.id DESC LIMIT {limit + 1:d}"
    )
    before = int(cursor or _PAST_THE_END)
    live: list[Row] = []
    while len(live) <= limit:
        rows = await db.fetch(query, wanted, before, *args)
        live += [row for row in rows if _is_live_message(row, words)]
        if len(rows) <= limit:
            break
        before = rows[-1]["id"]
    return Page(
        [_match(row, words[0]) for row in live[:limit]],
        str(live[limit - 1]["id"]) if len(live) > limit else None,
    )
