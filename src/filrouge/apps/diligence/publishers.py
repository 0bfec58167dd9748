"""The official sanctions lists, fetched from their publishers into the database."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import Sequence
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

import httpx
from pydantic import BaseModel

from filrouge import InvalidInput
from filrouge.apps.diligence.documents.sanctions import SanctionsList, read_list
from filrouge.apps.diligence.documents.sanctions.entries import day_in
from filrouge.apps.diligence.lists import KeptList, KeptLists
from filrouge.apps.diligence.sources.http import USER_AGENT, base_url, certificates
from filrouge.kit.tables.messages import Unreadable, told
from filrouge.kit.tables.options import MAX_BYTES

_SECONDS = 600
_SILENCE_SECONDS = 60


class Publisher(NamedTuple):
    """An official list: what reports call it, and its documented address."""

    name: str
    url: str


PUBLISHERS = {
    "fr": Publisher(
        "Registre national des gels (DG Trésor)",
        "https://gels-avoirs.dgtresor.gouv.fr/ApiPublic/api/v1/publication/"
        "derniere-publication-fichier-json",
    ),
    "eu": Publisher(
        "EU Financial Sanctions",
        # The token is the public one, the same for everybody.
        "https://webgate.ec.europa.eu/fsd/fsf/public/files/csvFullSanctionsList_1_1/content"
        "?token=dG9rZW4tMjAxNw",
    ),
    "un": Publisher(
        "UN Security Council Consolidated List",
        "https://scsanctions.un.org/resources/xml/en/consolidated.xml",
    ),
    "uk": Publisher(
        "UK Sanctions List", "https://sanctionslist.fcdo.gov.uk/docs/UK-Sanctions-List.xml"
    ),
    "us": Publisher(
        "US Consolidated Screening List",
        "https://data.trade.gov/downloadable_consolidated_screening_list/v1/consolidated.csv",
    ),
}


class Update(BaseModel):
    """What came of fetching one list. After an `error`, `kept` is the earlier copy, if any."""

    publisher: str
    kept: KeptList | None
    error: str = ""


def address_of(key: str, mirror: str | None = None) -> str:
    """A mirror serves each list at its publisher's own path."""
    url = PUBLISHERS[key].url
    if mirror := mirror or os.environ.get("FILROUGE_LISTS_URL"):
        return base_url(mirror) + httpx.URL(url).raw_path.decode()
    return url


async def update(
    lists: KeptLists, publishers: Sequence[str] = (), mirror: str | None = None, lang: str = "en"
) -> list[Update]:
    """Fetch these lists, or all of them. One that fails leaves its earlier copy in place."""
    earlier = {each.publisher: each for each in await lists.all()}
    updates = []
    for key in publishers or PUBLISHERS:
        url = address_of(key, mirror)
        try:
            source = await _fetch(key, url)
            _refuse_suspect(key, source, earlier.get(key))
        except InvalidInput as error:
            updates.append(Update(publisher=key, kept=earlier.get(key), error=told(error, lang)))
        else:
            updates.append(Update(publisher=key, kept=await lists.keep(source, key)))
    return updates


async def _fetch(key: str, url: str) -> SanctionsList:
    with tempfile.TemporaryDirectory(prefix="filrouge-") as folder:
        path = Path(folder, PUBLISHERS[key].name)
        try:
            async with asyncio.timeout(_SECONDS):
                modified = await _download(url, path)
        except (httpx.HTTPError, TimeoutError) as error:
            cause = type(error).__name__
            if isinstance(error, httpx.HTTPStatusError):
                cause = f"HTTP {error.response.status_code}"
            raise Unreadable(
                f"{path.name} could not be fetched ({cause}).",
                f"{path.name} n’a pas pu être téléchargé ({cause}).",
            ) from None
        source, _ = await asyncio.to_thread(read_list, path)
    if not source.date:  # the US file states none
        with contextlib.suppress(ValueError):
            source.date = day_in(parsedate_to_datetime(modified).date().isoformat())
    return source


async def _download(url: str, path: Path) -> str:
    """Gives the answer's `Last-Modified`."""
    async with (
        httpx.AsyncClient(
            headers={"User-Agent": USER_AGENT},
            verify=await asyncio.to_thread(certificates),
            timeout=_SILENCE_SECONDS,
            follow_redirects=True,
        ) as client,
        client.stream("GET", url) as response,
    ):
        response.raise_for_status()
        with path.open("wb") as file:
            async for chunk in response.aiter_bytes():
                file.write(chunk)
                if file.tell() > MAX_BYTES:
                    break  # the reader refuses it
        return str(response.headers.get("Last-Modified", ""))


def _refuse_suspect(key: str, source: SanctionsList, earlier: KeptList | None) -> None:
    """An error page or a broken export must not replace a good list."""
    name, count = source.name, len(source.entries)
    if source.layout != key:
        raise Unreadable(
            f"What was served as {name} is not in that list's layout.",
            f"Ce qui a été servi comme {name} n’est pas au format de cette liste.",
        )
    if earlier and 2 * count < earlier.entries:
        advice = f"filrouge diligence lists remove {key}"
        raise Unreadable(
            f"{name} shrank from {earlier.entries} entries to {count}. To accept that, first run "
            f"`{advice}`.",
            f"{name} passe de {earlier.entries} entrées à {count}. Pour l’accepter, lancez "
            f"d’abord `{advice}`.",
        )
