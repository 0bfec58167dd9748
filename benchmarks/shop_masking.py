"""How often masking damages a generated address, and how often it misses a card or an IBAN."""

import random
import string
from itertools import pairwise

from stdnum import iban, luhn

from filrouge.apps.shop.masking import clean

# `#` is a digit and `?` a capital letter.
ADDRESSES = [
    "Hauptstraße ##, ##### Berlin, +49 151 ########",
    "Am Markt #, DE-##### Köln, 0049 17# #######",
    "Ring ## #### Wien 0664 #######",
    "Weg #, ##### Bonn, 4915#########",
    "## rue des Lilas ##### Lyon 06 ## ## ## ##",
    "## av. Foch, Paris ##### 06 ## ## ## ## / 01 ## ## ## ##",
    "BP ##, FR ##### Nice, +33 6 ## ## ## ##, code ####",
    "## High Street, London ??# #??, +44 7### ######",
    "#### Main St Apt ##, Austin TX #####-#### 512-###-####",
    "PO Box ####, New York NY ##### +1 (212) ###-####",
    "Via Roma ## ##### Milano +39 3## ### ####",
    "Calle Mayor ##, ##### 6## ### ###",
    "Kerkstraat ##, #### ?? 06-########",
    "Rua Augusta ####, #####-### São Paulo +55 11 9####-####",
    "#-##-# Shibuya, ###-#### 090-####-####",
    "Flat ##, ## Nathan Road, 2### #### / 9### ####",
    "Nørregade ##, #### København +45 ## ## ## ##",
    "## MG Road, Pune ###### +91 9#### #####",
    "## Nanjing Road, ###### +86 13# #### ####",
    "## George St, NSW #### 04## ### ###",
]
CARDS = ["4###############", "51##############", "2221############", "37#############"]
IBANS = ["FR" + "#" * 23, "DE" + "#" * 18, "GB????" + "#" * 14, "NL????" + "#" * 10]


def filled(form: str, chance: random.Random) -> str:
    signs = {"#": string.digits, "?": string.ascii_uppercase}
    return "".join(chance.choice(signs.get(sign, sign)) for sign in form)


def damaged(form: str, count: int) -> int:
    chance = random.Random(form)
    return sum(clean(text) != text for text in (filled(form, chance) for _ in range(count)))


def missed(count: int) -> int:
    """Of `count` cards and as many IBANs, each written after an address."""
    chance, misses = random.Random(0), 0
    for _ in range(count):
        card, account = (
            filled(chance.choice(CARDS)[:-1], chance),
            filled(chance.choice(IBANS), chance),
        )
        account = (
            account[:2] + iban.calc_check_digits(f"{account[:2]}00{account[2:]}") + account[2:]
        )
        for number in (card + luhn.calc_check_digit(card), account):
            cuts = [0, 4, 10, 15] if len(number) == 15 else [*range(0, len(number), 4), len(number)]
            groups = [number[start:end] for start, end in pairwise(cuts)]
            written = chance.choice(["", " ", "-"]).join(groups)
            text = clean(f"{filled(chance.choice(ADDRESSES), chance)}, {written}")
            misses += not text.endswith("removed]")
    return misses


if __name__ == "__main__":
    for form in ADDRESSES:
        print(f"{damaged(form, 10_000):>4} of 10,000 damaged: {form}")
    print(f"{missed(10_000)} of 20,000 cards and IBANs missed")
