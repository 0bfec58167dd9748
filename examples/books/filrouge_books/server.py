"""A route that gives the list, and uploads that add to it."""

import asyncio

from fastapi import APIRouter

from filrouge.kit.server import OfferedFile, TheUser, Upload, Uploads
from filrouge.kit.tables import Account, read_table
from filrouge_books.agent import LONGEST_TITLE
from filrouge_books.storage import add_titles, titles_of

router = APIRouter()


@router.get("/users/{user_id}/titles")
async def book_titles(user: TheUser) -> list[str]:
    return await titles_of(user.store, user.user_id)


class BookUploads(Uploads):
    """Takes a CSV or xlsx file with a column of titles."""

    async def receive(self, upload: Upload) -> dict:
        titles, _ = await asyncio.to_thread(_read_titles, upload)
        await upload.keep()  # first, so that a file over the quota adds nothing
        conv = upload.conversation
        await add_titles(conv.session_service, conv.user_id, titles)
        return {"titles": len(titles)}

    async def preview(self, file: OfferedFile) -> Account:
        _, account = await asyncio.to_thread(_read_titles, file)
        return account


def _read_titles(file: Upload | OfferedFile) -> tuple[list[str], Account]:
    columns = {"title": ["titre", "book", "livre"]}
    labels = {"title": ("Title", "Titre"), "untitled": ("no title", "sans titre")}
    table = read_table(file.path, file.options, columns=columns, required=["title"], labels=labels)
    for row in table.rows:
        if len(row["title"]) > LONGEST_TITLE:
            raise table.account.refusal(
                f"Line {row.line}: a title is at most {LONGEST_TITLE} characters.",
                f"Ligne {row.line} : un titre a au plus {LONGEST_TITLE} caractères.",
                f"--skip-row {row.line}",
            )
        if not row["title"]:
            table.account.skip("untitled", row.line)
    return [row["title"] for row in table.rows if row["title"]], table.account
