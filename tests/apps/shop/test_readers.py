import json
from collections import Counter
from pathlib import Path

import pytest

from filrouge.apps.shop.readers import read_catalogue, read_orders
from filrouge.errors import InvalidInput

FILES = Path(__file__).parent / "files"
NEW_SHOPIFY_HEADERS = {
    "Handle": "URL handle",
    "Body (HTML)": "Description",
    "Published": "Published on online store",
    "Variant SKU": "SKU",
    "Variant Inventory Tracker": "Inventory tracker",
    "Variant Inventory Qty": "Inventory quantity",
    "Variant Price": "Price",
    "Variant Compare At Price": "Compare-at price",
}


def listing(found):
    return [tuple(item.listing().values()) for item in found.items.values()]


@pytest.fixture
def file(tmp_path):
    def write(text, name="shop.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("renamed", [{}, NEW_SHOPIFY_HEADERS])
def test_shopify_under_both_sets_of_headers(file, renamed):
    header, rest = (FILES / "shopify.csv").read_text(encoding="utf-8").split("\n", 1)
    header = ",".join(renamed.get(name, name) for name in header.split(","))
    found = read_catalogue(file(f"{header}\n{rest}"))
    assert listing(found) == [
        ("LIN-S", "Linen shirt - S / Écru", "49.00", 4),
        ("00123", "Linen shirt - M / Écru", "49.00", 0),
        ("linen-shirt-l-ecru", "Linen shirt - L / Écru", "52.50", 7),
        ("mug", "Camp mug", "14.00", None),
    ]
    assert found.items["00123"].description == "Light & airy, for summer."
    assert (found.products, found.skipped) == (3, ["line 8: SCARF is not published"])


def test_shopify_lets_variants_share_a_sku(file):
    text = "Handle,Title,Option1 Value,Variant SKU,Variant Price\ntee,Tee,S,T,5\ntee,,M,T,5\n"
    found = read_catalogue(file(text))
    assert list(found.items) == ["t", "tee-m"]
    assert "tee-m" in found.notes[-1]


def test_woocommerce():
    found = read_catalogue(FILES / "woocommerce.csv")
    assert listing(found) == [
        ("woo-11", "Tee - Red", "20.00", 3),
        ("TEE-B", "Tee - Blue", "15.50", 3),
        ("TEE-G", "Tee - Green", "20.00", 8),
        ("SONG", "Song & dance", "2.00", None),
        ("CAP", "Cap", "18.00", 0),
    ]
    assert [item.pool for item in found.items.values()][:3] == ["tee", "tee", "tee-g"]
    assert found.items["song"].hidden and found.items["song"].sold_singly
    assert (found.products, found.withdrawn) == (5, {"draft", "flag"})


def test_woocommerce_in_french(file):
    text = "Type,UGS,Nom,Publié,En stock ?,Tarif promo,Tarif régulier\nsimple,B1,Bol,1,0,8,9\n"
    assert listing(read_catalogue(file(text))) == [("B1", "Bol", "8.00", 0)]


def test_a_french_table():
    found = read_catalogue(FILES / "plain_fr.csv")
    assert listing(found) == [
        ("THE-01", "Thé vert à la menthe", "7.50", 40),
        ("CAF-01", "Cafetière à piston", "1024.90", 2),
        ("OEU-01", "Œufs en chocolat", "12.00", None),
    ]
    assert found.currency == "EUR"


def test_headings_totals_and_repeats_are_skipped(file):
    text = "sku,name,price,stock\nKitchen,,,\nA,a,$1,sold out\nA,a,$1,sold out\nTotal,,$2,0\n"
    found = read_catalogue(file(text))
    assert (listing(found), len(found.skipped)) == ([("A", "a", "1.00", 0)], 3)


def test_a_name_carries_no_escape_code(file):
    found = read_catalogue(file('sku,name,price\nA,"Red\x1b[2J\nmug",1\nB,b,2\n'))
    assert found.items["a"].name == "Red mug"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,b,free,1", "line 3.*'free'.* not a number"),
        ("B,b,-1,1", "line 3.*negative"),
        ("B,b,1.2345,1", "line 3.*two decimals"),
        ("B,b,,1", "line 3.*price is missing"),
        (",b,1,1", "line 3.*sku is missing"),
        ("B,,1,1", "line 3.*name is missing"),
        ("B,b,1,#REF!", "line 3.*not a number"),
        ("B,b,1,1.5", "line 3.*whole number"),
        ("a,other,1,1", "line 3.*'a' is already.*line 2"),
        ("4.00638E+12,b,1,1", "line 3.*rounded by a spreadsheet"),
        ("B,b,£1,1", "EUR and GBP"),
    ],
)
def test_a_bad_row_is_named(file, row, message):
    with pytest.raises(InvalidInput, match=message):
        read_catalogue(file(f"sku,name,price,stock\nA,a,€1.50,1\n{row}\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("3", "does not hold"),
        ("{}", "no products"),
        ('{"1": {"name": "T", "variants": {"2": {"item_id": 2, "price": NaN}}}}', "2.price"),
        ('{"1": {"order_id": "#W1"}}', "orders import"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_json_is_named(file, text, message):
    with pytest.raises(InvalidInput, match=message):
        read_catalogue(file(text, "shop.json"))


def test_tau_products_whatever_the_file_is_called(file):
    variants = {
        "21": {"item_id": "21", "options": {"size": "M", "lid": "yes"}, "price": 50.1},
        "22": {"item_id": "22", "options": {}, "available": False, "price": 3},
    }
    found = read_catalogue(file(json.dumps({"1": {"name": "Jar", "variants": variants}}), "x.txt"))
    assert listing(found) == [("21", "Jar - M, lid: yes", "50.10", None), ("22", "Jar", "3.00", 0)]


def test_shopify_orders():
    first, second, third = read_orders(FILES / "shopify_orders.csv")
    assert [order.status for order in (first, second, third)] == ["shipped", "pending", "cancelled"]
    assert (first.id, first.customer.user_id, first.total_cents) == (
        "#1001",
        "a@example.com",
        11790,
    )
    assert [line.quantity for line in first.summary.lines] == [2, 1]
    assert (first.placed_at, first.summary.address) == (
        "2025-03-01",
        "1 Main Street, 01101, Springfield",
    )


def test_an_unknown_status_is_never_taken_for_pending(file):
    with pytest.raises(InvalidInput, match=r"line 2.*'lost' is not one of"):
        read_orders(file("commande,client,statut,référence,prix\n1,c1,lost,A,2\n"))


def test_woocommerces_own_sample(samples):
    found = read_catalogue(samples / "shop/woocommerce_sample_products.csv")
    assert (found.products, len(found.items), len(found.skipped)) == (18, 21, 2)
    assert sum(item.cents < item.regular_cents for item in found.items.values()) == 7
    assert {item.stock for item in found.items.values()} == {None}


def test_tau_benchs_own_files(samples):
    found = read_catalogue(samples / "shop/tau_products.json")
    assert (found.products, len(found.items)) == (50, 591)
    assert sum(item.stock != 0 for item in found.items.values()) == 379
    orders = read_orders(samples / "shop/tau_orders_first100.json")
    statuses = Counter(order.status for order in orders)
    assert statuses == {"pending": 39, "delivered": 36, "processed": 16, "cancelled": 9}
    assert (orders[0].total_cents, orders[0].tracking) == (53665, "357962501027")


@pytest.mark.parametrize(
    ("header", "row", "price"),
    [
        ("Price tax excluded;Unit price", "6.00;24.00", "6.00"),
        ("Price (tax excl.);Price (tax incl.)", "10.416667;12.5", "12.50"),
        ("Prix unitaire;Prix HT;Prix (€)", "24;5;6", "6.00"),
        ("Unit price;Price per kg", "6;24", "6.00"),
        ("Price;Discount percent;Discount to (yyyy-mm-dd)", "6.00;15;0000-00-00", "5.10"),
        ("Price;Sale price", "6;0", "6.00"),
    ],
)
def test_the_price_is_what_one_item_costs(file, header, row, price):
    found = read_catalogue(file(f"Name;{header}\nGreen tea;{row}\n"))
    assert listing(found) == [("green-tea", "Green tea", price, None)]


@pytest.mark.parametrize("header", ["Price (per kg);Weight", "Unit price;Shelf price"])
def test_a_price_that_may_be_by_the_kilo_is_refused(file, header):
    with pytest.raises(InvalidInput, match="--column price=2"):
        read_catalogue(file(f"Name;{header}\nTea;24;6\n"))


@pytest.mark.parametrize(
    ("column", "on", "off"),
    [
        ("Status", "active", "Draft"),
        ("Active (0/1)", "1", "0"),
        ("Active（0/1）", "1", "0"),
        ("Statut", "Publié", "Archivé"),
        ("Discontinued", "", "yes"),
        ("En vente", "x", ""),
    ],
)
def test_what_is_not_on_sale_is_withdrawn(file, column, on, off):
    found = read_catalogue(file(f"sku,name,price,{column}\nA,a,1,{on}\nB,b,2,{off}\n"))
    assert (list(found.items), found.withdrawn) == (["a"], {"b"})
    assert found.account.as_json()["skipped_rows"][0]["lines"] == [3]


def test_an_unknown_status_is_not_taken_for_on_sale(file):
    with pytest.raises(InvalidInput, match=r"line 2.*'soon'.*--column status="):
        read_catalogue(file("sku,name,price,status\nA,a,1,soon\n"))


@pytest.mark.parametrize(
    "text",
    [
        "Handle,Title,Price,Stock,Variant Inventory Policy\nm,M,5,0,continue\nn,N,5,0,deny",
        "Type,Name,Price,Stock,Backorders allowed?\nsimple,M,5,0,notify\nsimple,N,5,0,0",
    ],
)
def test_an_item_that_continues_selling_is_not_sold_out(file, text):
    assert [item.stock for item in read_catalogue(file(text)).items.values()] == [None, 0]


def test_without_skus_variants_are_told_apart_and_totals_are_not_sold(file):
    text = "name,size,price\nTee,S,10\nTee,M,12\nTotal tees,,22\nMugs,,\nMug,,5\n"
    assert list(read_catalogue(file(text)).items) == ["tee-s", "tee-m", "mug"]


def test_an_order_refunded_before_it_left_is_cancelled(file):
    text = "Name,Email,Financial Status,Fulfillment Status,Lineitem price,Shipping Zip\n"
    text += "#1,a,refunded,unfulfilled,5,'06000\n#2,a,partially_refunded,,5,\n"
    text += "#3,a,refunded,fulfilled,5,"
    found = read_orders(file(text))
    assert [order.status for order in found] == ["cancelled", "pending", "shipped"]
    assert found[0].summary.address == "06000"
