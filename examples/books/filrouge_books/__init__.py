"""A reading list. `filrouge --help` imports this file, so it names the rest and imports none."""

from pathlib import Path

from filrouge import Application

APPLICATION = Application(
    name="books",
    summary="Keep a reading list.",
    build="filrouge_books.agent:build_app",
    client_tools=["add_book", "list_books"],
    schema="filrouge_books.storage:BOOKS",
    command="filrouge_books.cli:command",
    routes="filrouge_books.server:router",
    uploads="filrouge_books.server:BookUploads",
    web=Path(__file__).with_name("web"),
)
