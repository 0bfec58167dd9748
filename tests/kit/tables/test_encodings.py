"""Short files, which statistics alone misread, come out as they were written."""

import pytest

from filrouge.kit.tables import read_text

PRICES = "produit;prix\nThé vert;4,50 €\nCafé;3,20 €\n"
TOWNS = "nom;ville\nZoé;Orléans\n"
DISHES = "sku,name\nA1,Crème brûlée\nA2,Pâté en croûte\n"
ENGLISH = "name,note\nBob,It’s “fine” – £4.50\n"
LATE = "id,city\n" + "1,Paris\n" * 3000 + "2,Orléans\n" + "3,Paris\n" * 700
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "others"),
    [
        (PRICES, ["cp1252", "mac_roman"]),
        (TOWNS, ["cp1252", "mac_roman", "cp850"]),
        (DISHES, ["cp1252", "mac_roman", "cp850"]),
        (ENGLISH, ["cp1252", "mac_roman"]),
        (LATE, ["cp1252", "mac_roman", "cp850"]),
    ],
    ids=["prices", "towns", "dishes", "english", "late"],
)
def test_the_encoding_is_found(tmp_path, text, others):
    for encoding in UNICODE + others:
        (tmp_path / "file").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "file") == text, encoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("prix\n12 €\n", "mac_roman"), ("N° TVA\n1\n", "cp850"), ("Łódź;duże miasto\n", "cp1250")],
)
def test_the_option_settles_bytes_that_read_two_ways(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", encoding) == text
