import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import shop_masking
from filrouge.apps.shop.masking import CUT, MAX_CHARACTERS, clean

CARD, IBAN = "[card number removed]", "[IBAN removed]"


@pytest.mark.parametrize(
    "number",
    [
        "4111111111111111",
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "4111.1111.1111.1111",
        "4111, 1111, 1111, 1111",
        "4111\u00a01111\u202f1111\u200b1111",
        "4111\n1111\n1111\n1111",
        "4111 - 1111 - 1111 - 1111",
        " ".join("4111111111111111"),
        "４１１１ １１１１ １１１１ １１１１",
        "5555 5555 5555 4444",
        "3782 822463 10005",
        "30569309025904",
        "4222222222222",
        "6205500000000000004",
    ],
)
def test_card_numbers_are_masked_however_they_are_typed(number):
    assert clean(f"Use {number}, thanks") == f"Use {CARD}, thanks"


@pytest.mark.parametrize(
    "number",
    [
        "FR7630006000011234567890189",
        "FR76 3000 6000 0112 3456 7890 189",
        "fr14 2004 1010 0505 0001 3m02 606",
        "DE89-3704-0044-0532-0130-00",
        "GB82 WEST 1234 5698 7654 32",
        "NO9386011117947",
        "MT84 MALT 0110 0001 2345 MTLC AST0 01S",
    ],
)
def test_ibans_are_masked_and_the_next_word_is_kept(number):
    assert clean(f"Refund {number} today") == f"Refund {IBAN} today"


def test_a_card_is_found_among_other_numbers():
    cleaned = clean("x2 4111 1111 1111 1111 12/29 cvv: 737")
    assert "1111" not in cleaned
    assert "737" not in cleaned


def test_a_mistyped_number_is_masked_when_the_customer_says_what_it_is():
    assert clean("ma carte 4111 1111 1111 1112") == f"ma carte {CARD}"
    assert clean("IBAN:FR76 3000 6000 0112 3456 7890 188 merci") == f"IBAN:{IBAN} merci"


@pytest.mark.parametrize(
    "text",
    [
        "2 × CASQ-01 for 179.80 EUR on 2026-03-12",
        "Call 06 12 34 56 78 or +33 6 12 34 56 78",
        "order #W2611340, tracking 357962501027, items 6469567736 8426249116",
        "+49 151 70085349",
        "SIRET 552 032 534 00703",
        "barcode 4006381333931",
        "parcel 1234 5678 9012 3456",
        "12 rue des Lilas, 69003 Lyon",
    ],
)
def test_a_shops_ordinary_numbers_are_kept(text):
    assert clean(text) == text


def test_a_long_text_is_cut_and_says_so():
    assert clean("a" * MAX_CHARACTERS) == "a" * MAX_CHARACTERS
    assert clean("a" * 10_000_000) == "a" * MAX_CHARACTERS + CUT


def test_a_card_across_the_limit_leaves_no_digit():
    text = "a" * (MAX_CHARACTERS - 15) + " 4111 1111 1111 1111 and more"
    assert clean(text).endswith(f"a {CARD}{CUT}")


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(max_size=30), st.text(max_size=30))
def test_no_surrounding_text_hides_a_card(before, after):
    assert "5555 4444" not in clean(f"{before} 5555 5555 5555 4444 {after}")


def test_generated_addresses_are_kept_and_the_cards_after_them_are_not():
    assert sum(shop_masking.damaged(form, 100) for form in shop_masking.ADDRESSES) == 0
    assert shop_masking.missed(200) == 0
