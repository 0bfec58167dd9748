"""The data analyst's own routes, for the images that it draws and the files that it saves."""

import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from filrouge.apps.data import load_plot, saving
from filrouge.apps.data.sandbox import Output
from filrouge.apps.data.storage import ConversationRows
from filrouge.apps.data.uploads import DatasetUploads
from filrouge.kit.server import TheUser
from filrouge.kit.texts import language_in

EXPORTS_AT_ONCE = 2  # of one user, until each is downloaded

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}
_exports: Counter[tuple[str, str]] = Counter()

router = APIRouter()


@router.get(
    "/users/{user_id}/plots/{plot_id}",
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
async def plot(user: TheUser, plot_id: str) -> Response:
    """The image whose `plot_id` the tool `plot` returned."""
    png = await load_plot(user.store, app_name=user.app_name, user_id=user.user_id, plot_id=plot_id)
    if not png:
        raise HTTPException(404, "Plot not found")
    return Response(png, media_type="image/png")


class Export(BaseModel):
    """What to save: the result of `sql`, else `dataset`, else the latest dataset."""

    format: saving.Format
    sql: str = ""
    dataset: str = ""


async def _folder(user: TheUser) -> AsyncIterator[Path]:
    """A folder that lasts until the answer is sent."""
    owner = user.app_name, user.user_id
    if _exports[owner] >= EXPORTS_AT_ONCE:
        detail = f"{EXPORTS_AT_ONCE} of your files are being saved already."
        raise HTTPException(429, detail, {"Retry-After": "5"})
    _exports[owner] += 1
    try:
        with tempfile.TemporaryDirectory(prefix="filrouge-") as folder:
            yield Path(folder)
    finally:
        _exports[owner] -= 1
        if not _exports[owner]:
            del _exports[owner]


@router.post(
    "/users/{user_id}/sessions/{session_id}/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
async def export(
    user: TheUser, session_id: str, wanted: Export, folder: Annotated[Path, Depends(_folder)]
) -> Response:
    """A query's whole result, or a dataset as it was read, as a file. Nothing is stored."""
    state = await user.state(session_id)
    await DatasetUploads(user.files).fetch(user.app_name, user.user_id, session_id)
    stored = ConversationRows(user.store, user.app_name, user.user_id, session_id)
    path = folder / f"data.{wanted.format}"
    output = Output(path, wanted.format, user.seconds, user.files.quota_bytes)
    lang = language_in(state, "en")
    await saving.save(stored, state, output, lang, sql=wanted.sql, dataset=wanted.dataset)
    return FileResponse(path, media_type=_MEDIA_TYPES[wanted.format], filename=path.name)
