"""What a column's header says of its values."""

import re
import unicodedata

_COUNTED = r"(?!.*\b(?:of|total|count|nb|nombre|mean|avg|amount|montant|balance|solde)\b)"
_NUMBER = r"(?:no|nr|nbr|num|number|numero|n)"
# Words that name an identifier, and the fewest digits it has: `phone_calls` is a count.
_IDENTIFIERS = {
    r"zip(code)?|post(al)?code|postal|codepostal|cp|plz|insee|fips": 3,
    r"sire[nt]|ean|gtin|upc|isbn|iban|ssn|nir|(tele)?phone|tel|fax|rib|bban|imei": 8,
    r"^code\b(?! coverage| size| lines)|(?<!of )(?<!de )code$|^cod(com|dep|reg|arr|can|geo)": 1,
    r"sku|matricule|^(dep|departement)$": 1,
    r"^(?!.*\b(?:price|prix|value|valeur|year|annee|date|amount|montant)\b).*\b(ref|reference)$": 1,
    r"^ref (?:de la |du |de )?(?:piece|client|commande|facture|produit|article)$|^pieceref$": 1,
    rf"^{_COUNTED}(?:{_NUMBER} ?(?:de )?)?(?:account|acct|compte|konto|comp aux)"
    rf"(?: general| auxiliaire)?(?: ?(?:{_NUMBER}|nummer))?$": 3,
}
_NUMBERED = (
    r"facture|client|commande|piece|serie|contrat|dossier|ecriture|ligne|lot|fournisseur|cheque|"
    r"invoice|order|customer|ticket|serial|line|row"
)
_KEY = re.compile(
    rf"^(?:id|identifiant|numero)\b|\bid$|^{_NUMBER} ?(?:de |d |du )?(?:{_NUMBERED})$|"
    rf"^(?:{_NUMBERED})(?:id|{_NUMBER})$|^{_COUNTED}.+ (?:no|nr|num|number|numero)$"
)
_AMOUNT = re.compile(
    r"\b(?:amount|amt|montant|mnt|debit|credit|balance|solde|price|prix|total|cost|cout|"
    r"quantity|quantite|qty|qte)\b|^montant"
)


def words(name: str) -> str:
    """`orderDate (UTC)` is `order date utc`, and `N° pièce` is `numero piece`."""
    name = re.sub(r"\b[nN][°º]", " numero ", name).replace("#", " no ").replace("’", " ")
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", plain).lower()))


def named_as_identifier(name: str, digits: int) -> bool:
    return any(
        digits >= fewest and re.search(rf"\b(?:{pattern})\b", words(name))
        for pattern, fewest in _IDENTIFIERS.items()
    )


def is_key(name: str) -> bool:
    """Whether integers number things: they sort and join as integers, but have no mean."""
    return bool(_KEY.search(words(name)))


def named_as_amount(name: str) -> bool:
    return bool(_AMOUNT.search(words(name))) and not (is_key(name) or named_as_identifier(name, 99))
