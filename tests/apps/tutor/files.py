"""Small files for the tests, laid out as Anki and Moodle write them."""

import base64
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import zstandard

GIF = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")

BACK = "{{FrontSide}}<hr id=answer>"
NOTE_TYPES = {
    1: (["Front", "Back"], [("{{Front}}", BACK + "{{Back}}"), ("{{Back}}", BACK + "{{Front}}")]),
    2: (["Text", "Extra"], [("{{cloze:Text}}", "{{cloze:Text}}<br>{{Extra}}")]),
    3: (
        ["Id", "Reading", "Meaning", "Word", "Clue"],
        [("{{Word}}{{#Clue}} clue: {{Clue}}{{/Clue}}", BACK + "Read {{Reading}}, {{Meaning}}")],
    ),
}


def _field(number, data):
    assert len(data) < 128
    return bytes([number << 3 | 2, len(data)]) + data


def _collection(notes, current):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(
            "CREATE TABLE notes (id, guid, mid, tags, flds); CREATE TABLE cards (nid, ord);"
            "CREATE TABLE col (models)"
        )
        if current:
            db.executescript(
                "CREATE TABLE fields (ntid, ord, name); CREATE TABLE templates (ntid, ord, config)"
            )
        models = {}
        for key, (fields, cards) in NOTE_TYPES.items():
            templates = [{"qfmt": front, "afmt": back} for front, back in cards]
            models[key] = {"flds": [{"name": name} for name in fields], "tmpls": templates}
            for at, name in enumerate(fields if current else ()):
                db.execute("INSERT INTO fields VALUES (?, ?, ?)", (key, at, name))
            for at, (front, back) in enumerate(cards if current else ()):
                config = _field(1, front.encode()) + _field(2, back.encode()) + b"\x40\x9a\x01"
                db.execute("INSERT INTO templates VALUES (?, ?, ?)", (key, at, config))
        db.execute("INSERT INTO col VALUES (?)", ("" if current else json.dumps(models),))
        for at, (kind, fields, cards) in enumerate(notes):
            row = (at, f"g{at}", kind, " signs ", "\x1f".join(fields))
            db.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?)", row)
            db.executemany("INSERT INTO cards VALUES (?, ?)", [(at, n) for n in range(cards)])
        db.commit()
        return db.serialize()


def apkg(notes, media=(), *, current=True):
    """Each note is its type, its fields and its number of cards."""
    media, pack = dict(media), zstandard.compress if current else bytes
    names = b"".join(_field(1, _field(1, name.encode())) for name in media)
    members = {
        "collection.anki2": _collection([(1, ["Please update Anki", "."], 1)], False),
        "collection.anki21" + "b" * current: pack(_collection(notes, current)),
        "media": pack(names if current else json.dumps(dict(enumerate(media))).encode()),
        **{str(at): pack(data) for at, data in enumerate(media.values())},
    }
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return output.getvalue()


def moodle(*questions):
    return '<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n' + "\n".join(questions) + "\n</quiz>"


def question(kind, text, inside="", picture=None):
    if picture:
        text += '<img src="@@PLUGINFILE@@/a%20b.gif">'
    data = base64.b64encode(picture or b"").decode()
    file = f'<file name="a b.gif" encoding="base64">{data}</file>' * bool(picture)
    wording = f'<questiontext format="html"><text><![CDATA[{text}]]></text>{file}</questiontext>'
    return f'<question type="{kind}">{wording}{inside}</question>'


def answer(text, fraction=100, inside=""):
    return f'<answer fraction="{fraction}"><text>{text}</text>{inside}</answer>'
