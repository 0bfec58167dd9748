"""The merchant's own pages, and the passages of them that answer a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from filrouge.apps.shop import words
from filrouge.apps.shop.language import language_in, plain
from filrouge.apps.shop.rules import Refusal, sku_key
from filrouge.sql import Transaction

MAX_PAGES = 50
MAX_CHARACTERS = 50_000
MAX_NAME = 100
_PASSAGE = 700
_QUOTED = 2

# They let a question find a page that has other words for its subject, or another language.
_TOPICS = {
    "delivery": r"deliver\w*|ship(?:s|ping|ped|ment)?|postage|dispatch\w*|courier|arrive"
    r"|livraisons?|livre[rz]|livrees?|expedi\w+|frais de (?:port|envoi)|envois?",
    "returns": r"returns?|returned|returning|refund\w*|money back|send (?:\w+ ){0,3}back|exchanges?"
    r"|retours?|retourne\w*|renvo\w+|rembours\w+|retractation|echanges?|echanger|rendre",
    "hours": r"open(?:s|ing)?|clos(?:e|es|ed|ing)|(?<!\d )hours|horaires?|ouverte?s?|ouvr(?:ez|e)"
    r"|ouverture|ferme[esz]?|fermeture",
    "warranty": r"warrant\w+|guarantee\w*|garanti\w*",
    "payment": r"payments?|pay (?:by|with|in)|paypal|paiements?|payer (?:par|en|avec)",
}
_EMPTY_WORDS = frozenset(
    words.split(
        """a an the i we me my our you your it its that this to of in on at for from with by and or
        is are am be do does did can could would will may have has get what which when where how
        much many long there any if not please tell about like want know take takes policy shop
        store item items something product order time hi hello thanks back send
        le la les un une de du des au aux en je me mon ma mes nous on vous votre vos il elle ce ca y
        dans sur pour avec par et ou est sont ai avez ne pas que qui quoi quel quelle quels quelles
        quand comment combien estceque peux peut puis faire faut si se svp bonjour merci politique
        boutique magasin article produit commande temps etes voudrais veux savoir passe condition"""
    )
)
_HEADING = re.compile(r"#{1,6}\s+(.*?)[\s#]*|(.+)\n[=-]{3,}\s*|\*\*([^*\n]+)\*\*:?")


@dataclass(frozen=True)
class Passage:
    """A paragraph or a few, as the merchant wrote them."""

    page: str
    heading: str
    text: str


def topics_in(plain_text: str) -> set[str]:
    return {name for name, says in _TOPICS.items() if re.search(rf"\b(?:{says})\b", plain_text)}


async def listed(tx: Transaction) -> list[dict[str, str]]:
    return await tx.fetch("SELECT name, text FROM shop_pages ORDER BY page_key")


async def save(tx: Transaction, name: str, text: str) -> None:
    """Add a page, or replace the one of that name."""
    name, text = " ".join(name.split()), re.sub(r"\r\n?", "\n", text).replace("\0", "").strip()
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and 0 < len(text) <= MAX_CHARACTERS):
        raise Refusal("bad_page", name=MAX_NAME, most=MAX_CHARACTERS)
    others = await tx.fetch("SELECT 1 FROM shop_pages WHERE page_key <> ?", sku_key(name))
    if len(others) >= MAX_PAGES:
        raise Refusal("too_many_pages", most=MAX_PAGES)
    await tx.execute(
        "INSERT INTO shop_pages VALUES (?, ?, ?) "
        "ON CONFLICT (page_key) DO UPDATE SET name = excluded.name, text = excluded.text",
        sku_key(name),
        name,
        text,
    )


async def remove(tx: Transaction, name: str) -> None:
    if not await tx.execute("DELETE FROM shop_pages WHERE page_key = ?", sku_key(name)):
        raise Refusal("unknown_page", name=name)


def answer(pages: list[dict[str, str]], question: str, lang: str) -> tuple[list[Passage], bool]:
    """The passages that fit best, and whether they have all of the question's telling words."""
    topics = topics_in(asked := plain(question))
    terms = _terms(re.sub(rf"\b(?:{'|'.join(_TOPICS.values())})\b", " ", asked))
    scored = []
    for passage in (each for page in pages for each in _passages(page["name"], page["text"])):
        title, body = plain(f"{passage.page} {passage.heading}"), plain(passage.text)
        shared = terms & _terms(f"{title} {body}")
        subject = 2 * len(topics & topics_in(title)) + len(topics & topics_in(body))
        if subject or (shared and 2 * len(shared) >= len(terms) + len(topics)):
            is_theirs = language_in(passage.text) in (lang, None)
            scored.append((min(subject, 2) + 2 * len(shared) + is_theirs, passage, shared))
    scored.sort(key=lambda each: -each[0])
    best = [each for each in scored if each[0] == scored[0][0]][: _QUOTED + len(topics)]
    found = set().union(*(shared for *_, shared in best))
    return [passage for _, passage, _ in best], bool(best) and found == terms


def _terms(plain_text: str) -> set[str]:
    return {word[:6] for word in words.split(plain_text) if word not in _EMPTY_WORDS}


def _passages(name: str, text: str) -> Iterator[Passage]:
    """A section stays whole while it is short, so that a rule keeps its exceptions."""
    heading, held = "", ""
    text = re.sub(r"(?s)\A---\n.*?\n---\n|<!--.*?-->", "", text)
    for block in re.split(r"\n\s*\n", re.sub(r"(?m)^(#{1,6} .*)$", r"\n\1\n", text)):
        block = block.strip()
        title = _HEADING.fullmatch(block) if len(block) < 200 else None
        if held and (title or len(held) + len(block) > _PASSAGE) and not held.endswith(":"):
            yield Passage(name, heading, held)
            held = ""
        if title:
            heading = next(filter(None, title.groups()), "")
            continue
        pieces = re.split(r"(?<=[.!?\n])(?=\s)", block) if len(block) > 2 * _PASSAGE else [block]
        held += "\n\n" * bool(held and block)
        for piece in pieces:
            if len(held) > _PASSAGE:
                yield Passage(name, heading, held.strip())
                held = ""
            held += piece
    if held.strip():
        yield Passage(name, heading, held.strip())
