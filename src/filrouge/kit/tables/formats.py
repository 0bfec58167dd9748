"""Formats that are sent in place of a table: a refusal names them, and says what to do."""

import re
from collections.abc import Sequence

from filrouge.kit.tables.messages import Unreadable, listed

_EXPORT = "export its data as CSV or .xlsx", "exportez ses données en CSV ou en .xlsx"
_SAVE = (
    "open it in a spreadsheet and save it as .xlsx or CSV",
    "ouvrez-le dans un tableur et enregistrez-le en .xlsx ou en CSV",
)
_UNPACK = "unpack it first", "décompressez-le d’abord"
_BINARY = {
    rb"%PDF-": ("a PDF", "un PDF", _EXPORT),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("an image", "une image", _EXPORT),
    rb"SQLite format 3\0": ("an SQLite database", "une base SQLite", _EXPORT),
    rb"PAR1\x15": ("a Parquet file", "un fichier Parquet", _EXPORT),
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar[\0 ]": (
        "a compressed archive",
        "une archive compressée",
        _UNPACK,
    ),
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": (
        "a workbook, an Office document or a zip file",
        "un classeur, un document Office ou un fichier zip",
        ("save it as text", "enregistrez-le en texte"),
    ),
}
_TEXT = {
    r"OFXHEADER|(<\?[^>]*>\s*)*<OFX>": ("an OFX statement", "un relevé OFX", _EXPORT),
    r"!Type:": ("a QIF statement", "un relevé QIF", _EXPORT),
    r"<\?xml[^>]*>\s*(<\?mso|<Workbook|<office:document)": (
        "a workbook saved as XML",
        "un classeur enregistré en XML",
        _SAVE,
    ),
    r"(<\?xml[^>]*>\s*)?<(!doctype html|html|table|meta|head|body)\b|MIME-Version:": (
        "a web page (HTML)",
        "une page web (HTML)",
        _SAVE,
    ),
    r"<\?xml": ("an XML document", "un document XML", _EXPORT),
    r'(\[\s*)?\{\s*"[^"\n]*"\s*:': ("JSON", "du JSON", _EXPORT),
    r"\{\\rtf": ("an RTF document", "un document RTF", _EXPORT),
}
_MEMBERS = {
    r"xl/workbook\.bin": ("a binary workbook (.xlsb)", "un classeur binaire (.xlsb)", _SAVE),
    r"Index/.*\.iwa": ("an Apple Numbers or Pages file", "un fichier Numbers ou Pages", _EXPORT),
    r"word/document\.xml": ("a Word document", "un document Word", _EXPORT),
    r"content\.xml": ("an OpenDocument text or slides", "un texte ou diaporama ODF", _EXPORT),
}


def refuse_binary(head: bytes, name: str) -> None:
    """Refuse bytes of a known format where text is expected."""
    for pattern, known in _BINARY.items():
        if re.match(pattern, head):
            raise _refusal(name, *known)


def refuse_markup(text: str, name: str) -> None:
    """Refuse text of a known format where a table is expected."""
    for pattern, known in _TEXT.items():
        if re.match(pattern, text[:4096].lstrip(), re.IGNORECASE):
            raise _refusal(name, *known)


def foreign_archive(name: str, members: Sequence[str]) -> Unreadable:
    """The refusal of a zip file that is no workbook."""
    for pattern, known in _MEMBERS.items():
        if any(re.fullmatch(pattern, member) for member in members):
            return _refusal(name, *known)
    held = listed(members, 5)
    return _refusal(name, f"a zip archive of {held}", f"une archive zip de {held}", _UNPACK)


def _refusal(name: str, english: str, french: str, advice: tuple[str, str]) -> Unreadable:
    return Unreadable(f"{name} is {english}: {advice[0]}.", f"{name} est {french} : {advice[1]}.")
