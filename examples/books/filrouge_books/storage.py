"""The table of books. `source` is a store, or a tool's context."""

from filrouge.sql import Schema, UserRows

BOOKS = Schema(
    "books",
    migrations=[
        [
            """CREATE TABLE books_titles (
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, title TEXT NOT NULL,
                PRIMARY KEY (app_name, user_id, title))"""
        ]
    ],
    tables=["books_titles"],
    user_rows=[UserRows("books_titles")],  # exports and erasures cover it
)


async def add_titles(source, user_id: str, titles: list[str]) -> None:
    async with BOOKS.transaction(source) as tx:
        await tx.execute_many(
            "INSERT INTO books_titles VALUES ('books', ?, ?) ON CONFLICT DO NOTHING",
            [(user_id, title) for title in titles],
        )


async def titles_of(source, user_id: str) -> list[str]:
    async with BOOKS.transaction(source, read_only=True) as tx:
        rows = await tx.fetch(
            "SELECT title FROM books_titles WHERE app_name = 'books' AND user_id = ?", user_id
        )
    return sorted(row["title"] for row in rows)
