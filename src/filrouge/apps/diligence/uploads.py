"""The files that a buyer uploads: a supplier's documents, or a list of suppliers."""

import asyncio
from typing import Any

from filrouge import InvalidInput
from filrouge.apps.diligence.archive import Archive
from filrouge.apps.diligence.documents import read_documents
from filrouge.apps.diligence.documents.sanctions import SanctionsList, read_list
from filrouge.apps.diligence.filing import MAX_DOCUMENTS, Content, Filed, Folder, owner_in
from filrouge.apps.diligence.lists import pack
from filrouge.apps.diligence.portfolio import Portfolio
from filrouge.apps.diligence.supplier_list import read_supplier_list
from filrouge.kit.server import OfferedFile, Upload, Uploads
from filrouge.kit.tables import Account
from filrouge.kit.texts import language_in


class DocumentUploads(Uploads):
    """A document is filed with the dossier's supplier. A list of suppliers joins the portfolio."""

    kinds = ("balance_sheet", "checklist", "notes", "sanctions", "suppliers")

    async def preview(self, file: OfferedFile) -> Account:
        if file.kind == "suppliers":
            reading = asyncio.to_thread(read_supplier_list, file.path, file.options, files=False)
            return (await reading)[1]
        return (await asyncio.to_thread(_read, file))[1]

    async def receive(self, upload: Upload) -> dict[str, Any]:
        conv = upload.conversation
        archive = Archive(conv.session_service, conv.app_name, conv.user_id)
        lang = language_in(await conv.state(), "en")
        if upload.kind == "suppliers":
            entries, account = await asyncio.to_thread(
                read_supplier_list, upload.path, upload.options, lang, files=False
            )
            await upload.keep()
            return {
                "added": await Portfolio(archive).add(entries),
                "account": account.as_json(lang),
            }
        content, account = await asyncio.to_thread(_read, upload)

        async def add(state: dict[str, Any]) -> dict[str, Any]:
            folder = Folder(archive, owner_in(state, conv.session_id))
            await folder.take_in(state)
            if sum(d.name != upload.path.name for d in await folder.documents()) >= MAX_DOCUMENTS:
                raise InvalidInput(f"A dossier holds at most {MAX_DOCUMENTS} files.")
            await upload.keep()  # first, so that nothing is filed that is over the quota
            if isinstance(content, SanctionsList):
                reference, packed = await asyncio.to_thread(pack, [content])
                await archive.keep_lists(reference.digest, packed)
                await folder.add(Filed(reference))
            else:
                await folder.add(Filed(content))
            return await folder.as_state()

        await upload.change_state(add)
        return {"account": account.as_json(lang)}


def _read(file: Upload | OfferedFile) -> tuple[Content | SanctionsList, Account]:
    if file.kind == "sanctions":
        return read_list(file.path, file.options, file.choices)
    assert file.kind
    given: dict[str, Any] = {file.kind: [file.path] if file.kind == "notes" else file.path}
    accounts: list[Account] = []
    read = read_documents(**given, options=file.options, choices=file.choices, accounts=accounts)
    return read.balance_sheet or read.checklist or read.notes[0], accounts[0]
