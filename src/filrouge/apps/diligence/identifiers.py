"""What a buyer types to name a supplier: a SIREN, a SIRET, a VAT number or a name."""

import re
import unicodedata
from dataclasses import dataclass

from stdnum import luhn
from stdnum.fr import siren, siret, tva

from filrouge import InvalidInput
from filrouge.kit.texts import Language, Texts

MAX_NAME_LENGTH = 200
_SHORTEST_NAME = 3  # the register refuses a shorter search
_NUMBER = re.compile(r"(?:SIRE[NT]:?|RCS)?([0-9]+)")
_VAT = re.compile(r"FR[0-9]{2}([0-9]{9})")
_PROBLEMS = Texts(
    too_long=(
        "A supplier's name has at most {most} characters.",
        "Le nom d’un fournisseur compte {most} caractères au plus.",
    ),
    checksum=(
        "{text} is not a valid {kind}: its checksum is wrong.",
        "{text} n’est pas un {kind} valide : sa clé de contrôle est fausse.",
    ),
    vat=("VAT number", "numéro de TVA"),
    length=(
        "{text} has {count} digits: a SIREN has 9 and a SIRET has 14.",
        "{text} compte {count} chiffres : un SIREN en a 9, un SIRET 14.",
    ),
    rounded=(
        "{text} was rounded by a spreadsheet: format its column as text.",
        "{text} a été arrondi par un tableur : mettez sa colonne au format texte.",
    ),
    too_short=(
        "The register cannot search for a name as short as “{text}”: give the SIREN, or the full "
        "name.",
        "Le registre ne peut pas chercher un nom aussi court que « {text} » : donnez le SIREN, ou "
        "le nom complet.",
    ),
    no_number=("Give the supplier's SIREN, not its name.", "Donnez le SIREN, et non le nom."),
    blank=(
        "Give the supplier's SIREN, SIRET or name.",
        "Donnez le SIREN, le SIRET ou le nom du fournisseur.",
    ),
)


@dataclass(frozen=True)
class Supplier:
    """A supplier as it was asked for: by `number` (9 or 14 digits, verified) or by `name`."""

    number: str = ""
    name: str = ""

    @property
    def siren(self) -> str:
        return self.number[:9]

    @property
    def siret(self) -> str:
        return self.number if len(self.number) == 14 else ""

    @property
    def key(self) -> str:
        """The same for two ways of typing the same thing."""
        return self.number or self.name.casefold()


def parse_supplier(text: str, lang: Language = "en") -> Supplier:
    if len(text) > MAX_NAME_LENGTH:
        raise InvalidInput(_PROBLEMS(lang, "too_long", most=MAX_NAME_LENGTH))
    spaced = re.sub(r"\s", " ", unicodedata.normalize("NFKC", text))
    text = " ".join("".join(filter(str.isprintable, spaced)).split())
    compact = re.sub(r"[ .\-]", "", text).upper()
    if vat := _VAT.fullmatch(compact):
        if not tva.is_valid(compact):
            raise InvalidInput(_PROBLEMS(lang, "checksum", text=text, kind=_PROBLEMS(lang, "vat")))
        return Supplier(number=_verified(vat[1], lang))
    if number := _NUMBER.fullmatch(compact):
        return Supplier(number=_verified(number[1], lang))
    if re.fullmatch(r"[0-9][.,][0-9]+E\+?[0-9]+", text.upper()):
        raise InvalidInput(_PROBLEMS(lang, "rounded", text=text))
    if sum(character.isalnum() for character in text) < 2:
        raise InvalidInput(_PROBLEMS(lang, "blank"))
    if len(text) < _SHORTEST_NAME:
        raise InvalidInput(_PROBLEMS(lang, "too_short", text=text))
    return Supplier(name=text)


def parse_siren(text: str, lang: Language = "en") -> str:
    """From a SIREN, a SIRET or a VAT number."""
    if not (number := parse_supplier(text, lang).siren):
        raise InvalidInput(_PROBLEMS(lang, "no_number"))
    return number


def _verified(digits: str, lang: Language) -> str:
    kind = {9: "SIREN", 14: "SIRET"}.get(len(digits))
    if kind is None:
        raise InvalidInput(_PROBLEMS(lang, "length", text=digits, count=len(digits)))
    # La Poste's SIRETs follow a rule of their own, which `siret` knows, or else the usual one.
    valid = siret.is_valid(digits) or (siren.is_valid(digits[:9]) and luhn.is_valid(digits))
    if not valid or not int(digits[:9]):
        raise InvalidInput(_PROBLEMS(lang, "checksum", text=digits, kind=kind))
    return digits
