import json
import re

import pytest
from click.testing import CliRunner

from filrouge.apps.shop.cli import assistant
from filrouge.cli import cli
from tests.apps.shop.helpers import FILES


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("FILROUGE_DB", str(tmp_path / "shop.db"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setattr(assistant, "choose_model", lambda spec: None)

    def run(*args, typed=(), code=0):
        lines = "".join(f"{line}\n" for line in typed)
        result = CliRunner().invoke(cli, ["shop", *map(str, args)], lines, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in args and not code else result.output

    return run


def test_import_then_search(shop, db_url):
    for _ in range(2):
        counts = shop("import", FILES / "shopify.csv", "--db", db_url, "--json")
        assert counts.pop("account")["first_rows"]["rows"][0][::2] == ["LIN-S", "49.00"]
        assert counts == {"products": 3, "variants": 4, "skipped": 1}
    assert shop("search", "CAMP mgu", "--db", db_url, "--json") == [
        {"sku": "mug", "name": "Camp mug", "price": "14.00", "stock": None}
    ]


def test_a_bad_file_changes_nothing(shop, tmp_path):
    (tmp_path / "bad.csv").write_text("sku,name,price\nA,Apple,1\nB,Banana,free\n")
    assert "bad.csv, line 3" in shop("import", tmp_path / "bad.csv", code=1)
    assert "Cannot read" in shop("import", tmp_path / "absent.csv", code=1)
    assert shop("search", "apple", "--json") == []
    assert shop("search", "nova", "--json")[0]["stock"] == 12


def test_options_before_a_subcommand_count_or_are_refused(shop, tmp_path):
    other = tmp_path / "other.db"
    shop("--db", other, "import", FILES / "plain_fr.csv")
    assert shop("search", "menthe", "--json") == []
    assert "7.50" in shop("search", "menthe", "--db", other)
    shop("--db", other, "orders", "import", FILES / "shopify_orders.csv")
    assert len(shop("--db", other, "--user", "b@example.com", "orders", "--json", "list")) == 2
    assert "--model" in shop("--model", "x", "search", "tea", code=2)


def test_shopping_with_no_model_across_a_restart(shop):
    output = shop(typed=["headset", "/add casq-01 2", "/add CASQ-01 9", "/add NOPE 2", "/add"])
    for text in ("Nova", "179.80 EUR", "at most 5", "the SKU NOPE.", "/add SKU [QUANTITY]"):
        assert text in output
    assert "nothing was ordered" in shop(typed=["/order", "n"])
    assert shop("orders", "--json") == []
    output = shop(typed=["/order 1 Main Street", "y", "/cart"])
    assert "No payment was taken" in output and "The cart is empty" in output
    (order,) = shop("orders", "--json")
    assert (order["total"], order["address"]) == ("179.80", "1 Main Street")

    shop("orders", "set", order["order_id"], "--status", "shipped", "--tracking", "6A123")
    output = shop("--lang", "fr", typed=["/status", f"/cancel {order['order_id']}"])
    for text in ("179,80 EUR", "Numéro de suivi : 6A123", "Seule une commande en attente"):
        assert text in output


def test_an_approval_waits_through_a_restart(shop):
    shop(typed=["/add CASQ-01", "/order"])
    assert shop("orders", "--json") == []
    assert re.search(r"Total: 89.90 EUR.*Order ORD-\S+ is placed", shop(typed=["y"]), re.DOTALL)


def test_changing_the_cart_at_the_question_asks_about_the_new_cart_only(shop):
    output = shop(typed=["/add CASQ-01", "/order", "/add CABL-01", "/order", "y"])
    assert output.count("Approve?") == 2
    assert [order["total"] for order in shop("orders", "--json")] == ["99.89"]


def test_a_sku_that_ends_with_a_number(shop, tmp_path):
    (tmp_path / "a.csv").write_text("sku,name,price\nBOX 12,Box,1\nPEN,Pen,2\n")
    shop("import", tmp_path / "a.csv")
    assert "3 × Box" in shop(typed=["/add box 12", "/add box 12 2"])


def test_a_card_is_not_split_into_a_sku_and_a_quantity(shop):
    shop(typed=["/add 4111 1111 1111 1111", "/human Help"])
    tickets = shop("tickets")
    assert "add_to_cart(sku='[card number removed]')" in tickets
    assert "1111" not in tickets


def test_an_order_by_talking(shop):
    output = shop(typed=["One headset, please", "Ship it to 1 Main Street, Ely", "y"])
    assert re.search(r"Total: 89.90 EUR.*Deliver to: 1 Main.*ORD-\S+ is placed", output, re.DOTALL)
    assert output.count("is placed") == 1


def test_a_dry_run_shows_the_account_and_stores_nothing(shop):
    assert "'Prix (€)' → price" in shop("import", FILES / "plain_fr.csv", "--dry-run")
    assert "#1001" in shop("orders", "import", FILES / "shopify_orders.csv", "--dry-run")
    assert shop("search", "menthe", "--json") == shop("orders", "--json") == []


def test_pages_and_a_reply_reach_the_terminal(shop, tmp_path):
    (tmp_path / "Retours.txt").write_bytes("Remboursé sous 30 jours.".encode("cp1252"))
    shop("pages", "add", tmp_path / "Retours.txt")
    assert "Remboursé sous 30 jours." in shop(typed=["Can I return it?", "/human Help"])
    ticket_id = shop("tickets", "--json")[0]["ticket_id"]
    shop("tickets", "reply", ticket_id, "Here I am", "--name", "Sam")
    assert re.search("Sam wrote: “Here I am”.*Sam has this", shop(typed=["Hello"]), re.DOTALL)
    assert shop("tickets", "hand-back", ticket_id, "--json")["handed_to"] is None
    assert "No page is named x" in shop("pages", "remove", "x", code=1)


def test_settings_bind_customers(shop):
    changed = shop(
        "settings", "--max-quantity", 8, "--ceiling", "500,50", "--currency", "chf", "--json"
    )
    assert changed == {"currency": "CHF", "max_quantity": 8, "ceiling": "500.50"}
    assert "Above 500.50 CHF, a person takes over" in shop(typed=["/add CASQ-01 8", "/order"])
    assert "negative" in shop("settings", "--ceiling", "-1", code=2)


def test_tickets(shop):
    shop("--user", "alice", typed=["/add CASQ-01", "/human \x1b[2Jcard 4111111111111111 failed"])
    (ticket,) = shop("tickets", "--json")
    assert ticket["user_id"] == "alice" and "[card number removed]" in ticket["reason"]
    listing = shop("tickets")
    assert "add_to_cart" in listing and "\x1b" not in listing
    shop("tickets", "close", ticket["ticket_id"].lower())
    assert shop("tickets", "list", "--json") == []
    assert shop("tickets", "--all", "--json")[0]["status"] == "closed"
    assert "No ticket X" in shop("tickets", "close", "X", code=1)


@pytest.mark.parametrize("flags", [[], ["--semicolons"]])
def test_exported_orders_import_back(shop, tmp_path, flags):
    counts = shop("orders", "import", FILES / "shopify_orders.csv", "--json")
    assert counts.pop("account")["rows"] == 4
    assert counts == {"orders": 3, "skipped": 0}
    shop("orders", "set", "1001", "--tracking", "=1+1")
    shop("orders", "export", tmp_path / "out.csv", *flags)
    assert "'=1+1" in (tmp_path / "out.csv").read_text(encoding="utf-8")
    shop("orders", "import", tmp_path / "out.csv", "--db", tmp_path / "new.db")
    assert shop("orders", "--db", tmp_path / "new.db", "--json") == shop("orders", "--json")
    assert "No order 9" in shop("orders", "show", "9", code=1)
