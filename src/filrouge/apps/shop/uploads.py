"""The files that staff send from the page: a catalogue, or one of the shop's pages."""

import asyncio
from typing import Any

from filrouge.apps.shop import pages, stocking
from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.importing import import_catalogue
from filrouge.apps.shop.readers import read_catalogue
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.staff import refusals_in
from filrouge.kit.server import OfferedFile, Upload, Uploads
from filrouge.kit.tables import Account, Choice

_OTHERS = Choice(
    "others",
    ("Items that the file does not list", "Articles absents du fichier"),
    {"keep": ("stay on sale", "restent en vente"), "withdraw": ("are withdrawn", "sont retirés")},
)


class StaffUploads(Uploads):
    kinds = ("catalogue", "page")
    admins_only = True

    async def preview(self, file: OfferedFile) -> Account | None:
        if file.kind == "page":
            return None
        found = await _read(file)
        assert file.store
        async with SHOP.transaction(file.store, read_only=True) as tx:
            await stocking.currency_after(tx, found, None)
        return found.account

    async def receive(self, upload: Upload) -> dict[str, Any]:
        store = upload.conversation.session_service
        if upload.kind == "page":
            text = stocking.read_page(upload.path, upload.options.encoding)
            with refusals_in("en"):
                async with SHOP.transaction(store) as tx:
                    await pages.save(tx, upload.path.stem, text)
            return {"name": upload.path.stem}
        found = await _read(upload)
        await import_catalogue(store, found, replace=_replaces(upload))
        return stocking.counts(found)


def _replaces(file: OfferedFile | Upload) -> bool:
    return file.choices.get(_OTHERS.name) == "withdraw"


async def _read(file: OfferedFile | Upload) -> Catalogue:
    found = await asyncio.to_thread(read_catalogue, file.path, file.options)
    found.account.choices.append(_OTHERS)
    if _replaces(file):
        stocking.check_replacement(found)
    return found
