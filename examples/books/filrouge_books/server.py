"""A route that gives the list, and uploads that add to it."""

import asyncio

from fastapi import APIRouter

from filrouge import InvalidInput
from filrouge.kit.server import TheUser, Upload, Uploads
from filrouge.kit.tables import read_table
from filrouge_books.agent import LONGEST_TITLE
from filrouge_books.storage import add_titles, titles_of

router = APIRouter()


@router.get("/users/{user_id}/titles")
async def book_titles(user: TheUser) -> list[str]:
    return await titles_of(user.store, user.user_id)


class BookUploads(Uploads):
    """Takes a CSV or xlsx file with a column of titles."""

    async def receive(self, upload: Upload) -> dict:
        titles = await asyncio.to_thread(_read_titles, upload)
        await upload.keep()  # first, so that a file over the quota adds nothing
        conv = upload.conversation
        await add_titles(conv.session_service, conv.user_id, titles)
        return {"titles": len(titles)}


def _read_titles(upload: Upload) -> list[str]:
    columns = {"title": ["titre", "book", "livre"]}
    rows = read_table(upload.path, upload.options, columns=columns, required=["title"]).rows
    for row in rows:
        if len(row["title"]) > LONGEST_TITLE:
            raise InvalidInput(f"Line {row.line}: a title is at most {LONGEST_TITLE} characters.")
    return [row["title"] for row in rows if row["title"]]
