"""Anki's packages, `.apkg` and `.colpkg`: a zip of an SQLite collection and its media."""

import functools
import json
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import zstandard

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.readers import flashcards
from filrouge.apps.tutor.readers.markup import Markup
from filrouge.apps.tutor.readers.parsed import MAX_QUESTIONS, Parsed
from filrouge.apps.tutor.readers.pictures import MAX_PICTURE_BYTES, Media
from filrouge.kit.tables import Account, TableOptions, Unreadable, fold
from filrouge.kit.tables.expansion import Allowance, Archive

# Newest first: a newer package also holds an old collection that only says to update Anki.
COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, sqlite3.Error, EOFError, RuntimeError),
    *(LookupError, TypeError, ValueError, AttributeError),
)
_TAG = re.compile(r"\{\{([#^/]?)([^{}]*)\}\}")
_SCRIPT = re.compile(r"<(script|style)\b.*?(</\1>|$)|<!--.*?(-->|$)", re.DOTALL | re.IGNORECASE)
_MEANINGS = ("back", "answer", "meaning", "translation", "verso", "reponse", "traduction")
_MOST_TAGS = 500


@dataclass(frozen=True)
class _NoteType:
    """Its fields' names, and the front and back of each of its cards."""

    fields: list[str]
    templates: dict[int, tuple[str, str]]


def read_apkg(data: bytes, account: Account, options: TableOptions) -> Parsed:
    parsed, allowance = Parsed(account), Allowance(account.name, len(data))
    try:
        archive = Archive(data, allowance)
        name = next((each for each in COLLECTIONS if each in archive.NameToInfo), COLLECTIONS[0])
        is_packed = name == COLLECTIONS[0]
        collection = _member(archive, name, is_packed, allowance.left)
        allowance.spend(len(collection))
        with closing(_connect(collection)) as db:
            types = _note_types(db)
            cards = db.execute(
                "SELECT n.guid, n.mid, n.tags, n.flds, c.ord FROM cards c "
                f"JOIN notes n ON n.id = c.nid ORDER BY n.id, c.ord LIMIT {MAX_QUESTIONS + 1}"
            )
            reader = _Cards(parsed, _media(archive, is_packed, allowance), options, allowance)
            for number, (guid, type_id, tags, fields, place) in enumerate(cards, 1):
                allowance.spend(len(fields))
                with parsed.at(number):
                    about = {"name": f"{guid}/{place + 1}", **flashcards.from_tags(tags.split())}
                    parsed.add(reader.question(types[type_id], fields, place, about), number)
    except Unreadable:
        raise
    except _DAMAGE as error:
        raise account.refusal(
            f"{account.name} is not an Anki package, or is damaged ({error}). Export it again.",
            f"{account.name} n’est pas un paquet Anki, ou est endommagé ({error}). Réexportez-le.",
        ) from None
    reader.finish()
    return parsed


class _Cards:
    """Reads cards as their templates show them, and notes which field served for what."""

    def __init__(
        self, parsed: Parsed, media: Media, options: TableOptions, allowance: Allowance
    ) -> None:
        self._parsed, self._media, self._allowance = parsed, media, allowance
        self._wanted = options.columns.get("answer", "")
        self._uses: dict[str, str | None] = {}

    def question(self, kind: _NoteType, note: str, place: int, about: dict[str, Any]) -> Question:
        fields = dict(zip(kind.fields, note.split("\x1f"), strict=False))
        self._uses |= {name: None for name in kind.fields if name not in self._uses}
        front, back = kind.templates.get(place) or kind.templates[0]
        self._allowance.spend(len(front) + len(back) // 10)
        html, hidden, typed, asked = [], "", [], []
        for text, filters, name in _shown(front, fields):
            value = _filtered(fields.get(name, ""), filters)
            if "cloze" in filters and "type" not in filters:
                value, answer = flashcards.cloze(value, str(place + 1))
                hidden = hidden or answer
            self._allowance.spend(len(value))
            if {"type", "hint", "tts"} & set(filters):
                typed += [name] * ("type" in filters)
                value = ""
            html += [text, value]
            asked += [name] * bool(value)
        behind = [name for _, filters, name in _shown(back, fields) if "tts" not in filters]
        sides = {
            name: flashcards.side(_filtered(fields[name], ["furigana"]))
            for name in dict.fromkeys([*typed, *behind, self._chosen()])
            if name in fields and name not in asked
        }
        sides = {name: side for name, side in sides.items() if side.text or side.pictures}
        answer_side, rest = flashcards.side(hidden), ""
        if not hidden:
            answer_side = sides.pop(answer_field := self._answer_field(sides, typed))
            self._uses[answer_field] = self._uses[answer_field] or "answer"
            first, rest = flashcards.first_line(answer_side.text)
            answer_side = answer_side._replace(text=first)
        for use, names in (("question", asked), ("explanation", list(sides))):
            self._uses |= {name: self._uses[name] or use for name in names}
        extra = Markup(
            "\n".join(filter(None, [rest, *(side.text for side in sides.values())])),
            tuple(source for side in sides.values() for source in side.pictures),
        )
        front_side, pictures = flashcards.side("".join(html)), self._parsed.pictures
        return flashcards.card(front_side, answer_side, extra, pictures, self._media, **about)

    def finish(self) -> None:
        account = self._parsed.account
        account.header, account.fields = list(self._uses), ["answer"]
        account.taken = {at: use for at, use in enumerate(self._uses.values()) if use}
        if self._wanted and not self._chosen():
            names = ", ".join(map(repr, self._uses))
            raise account.refusal(
                f"{account.name} has no field {self._wanted!r}. Its fields: {names}.",
                f"{account.name} n’a pas de champ {self._wanted!r}. Ses champs : {names}.",
                "--column answer=FIELD",
            )

    def _chosen(self) -> str:
        """The field that the user named as the answer, once it has been met."""
        for position, name in enumerate(self._uses if self._wanted else (), 1):
            if self._wanted.lstrip("#") == str(position) or fold(self._wanted) == fold(name):
                return name
        return ""

    def _answer_field(self, sides: dict[str, Markup], typed: list[str]) -> str:
        named = [name for name in sides if fold(name) in _MEANINGS]
        written = [name for name, side in sides.items() if side.text]
        for name in (self._chosen(), *typed, *named, *written, *sides):
            if name in sides:
                return name
        raise Faulty("the back of the card adds nothing", "le verso de la carte n’ajoute rien")


def _shown(template: str, fields: dict[str, str]) -> Iterator[tuple[str, list[str], str]]:
    """Each run of a template's own text, then the filters and the name of the field after it."""
    *parts, last = _parts(template)
    closed_by = None
    for text, mark, tag in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        *filters, name = (part.strip() for part in tag.split(":"))
        if closed_by is not None:
            closed_by = None if (mark, name) == ("/", closed_by) else closed_by
            continue
        if mark in ("#", "^") and bool(fields.get(name, "").strip()) != (mark == "#"):
            closed_by = name
        yield text, [each.partition(" ")[0] for each in filters], "" if mark else name
    yield last, [], ""


@functools.lru_cache(maxsize=256)
def _parts(template: str) -> list[str]:
    return _TAG.split(template, _MOST_TAGS)


def _filtered(value: str, filters: list[str]) -> str:
    """Anki writes a reading as 猫[ねこ]."""
    if not {"furigana", "kanji", "kana"} & set(filters):
        return value
    shown = r"\1" if "kanji" in filters else r"\2" if "kana" in filters else r"\1 (\2)"
    return re.sub(r" ?([\u3005\u4e00-\u9fff]{1,12})\[([^\[\]:]+)\]", shown, value)


def _member(archive: Archive, name: str, is_packed: bool, most: int) -> bytes:
    """At most one byte more than `most`."""
    data = archive.raw(name)
    if not is_packed:
        return data[: most + 1]
    chunks, size = [], 0
    with zstandard.ZstdDecompressor().stream_reader(data) as reader:
        while size <= most and (chunk := reader.read(min(1 << 20, most + 1 - size))):
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)


def _connect(collection: bytes) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    try:
        # A database in memory cannot be in WAL mode, which these two bytes of the header say.
        db.deserialize(collection[:18] + b"\1\1" + collection[20:])
        db.execute("PRAGMA trusted_schema = OFF")
        db.create_collation(
            "unicase", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower())
        )
        tables = "'cards', 'notes', 'col', 'fields', 'templates'"
        for name, sql in db.execute(
            f"SELECT name, sql FROM sqlite_master WHERE name IN ({tables})"
        ):
            if re.search(r"(?i)\b(view|virtual|as)\b", re.sub(r"--.*|/\*[^*]*\*/", "", sql)):
                raise ValueError(f"{name} is not a plain table")
    except BaseException:
        db.close()
        raise
    return db


def _note_types(db: sqlite3.Connection) -> dict[int, _NoteType]:
    types: dict[int, _NoteType] = {}
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'templates'").fetchone():
        for key, name in db.execute("SELECT ntid, name FROM fields ORDER BY ntid, ord"):
            types.setdefault(key, _NoteType([], {})).fields.append(name)
        for key, place, config in db.execute("SELECT ntid, ord, config FROM templates"):
            values = dict(_protobuf(config))
            types[key].templates[place] = _template(*(values.get(n, b"").decode() for n in (1, 2)))
        return types
    for key, model in json.loads(db.execute("SELECT models FROM col").fetchone()[0]).items():
        templates = {n: _template(t["qfmt"], t["afmt"]) for n, t in enumerate(model["tmpls"])}
        types[int(key)] = _NoteType([each["name"] for each in model["flds"]], templates)
    return types


def _template(*sides: str) -> tuple[str, str]:
    front, back = (_SCRIPT.sub("", side) for side in sides)
    return front, back


def _media(archive: Archive, is_packed: bool, allowance: Allowance) -> Media:
    """The members are numbered, and `media` has their names."""
    members: dict[str, str] = {}
    if "media" in archive.NameToInfo:
        allowance.spend(len(listing := _member(archive, "media", is_packed, allowance.left)))
        if is_packed:
            for number, (_, entry) in enumerate(_protobuf(listing)):
                members[dict(_protobuf(entry))[1].decode()] = str(number)
        else:
            members = {name: number for number, name in json.loads(listing or b"{}").items()}

    @functools.lru_cache(maxsize=16)
    def read(source: str) -> bytes | None:
        member = members.get(source) or members.get(unquote(source))
        if member is None or member not in archive.NameToInfo:
            return None
        allowance.spend(len(data := _member(archive, member, is_packed, MAX_PICTURE_BYTES)))
        return data

    return read


def _protobuf(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The fields of a protocol buffer that hold bytes, with their numbers."""
    at = 0
    while at < len(data):
        key, at = _varint(data, at)
        if key & 7 in (1, 5):
            at += 8 if key & 7 == 1 else 4
            continue
        size, at = _varint(data, at)
        if key & 7 == 2:
            yield key >> 3, data[at : at + size]
            at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise ValueError("a number is cut short")
