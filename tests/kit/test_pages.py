import re
from decimal import Decimal

from filrouge.kit import pages

TEXT = '"><script>alert(1)</script>{0}{{x}}'


def widths(chart):
    return [float(width) for width in re.findall(r'<rect width="([^"]+)"', chart)]


def test_every_text_is_escaped():
    blocks = [
        pages.heading(TEXT),
        pages.paragraph(TEXT),
        pages.notice(TEXT),
        pages.bullets([TEXT, pages.link(TEXT, f"https://example.com/{TEXT}")]),
        pages.facts([(TEXT, TEXT)]),
        pages.table([TEXT], [[TEXT], [pages.badge(TEXT)], [pages.histogram([1], title=TEXT)]]),
        pages.bar_chart([(TEXT, 1)], title=TEXT),
        TEXT,
    ]
    html = pages.render_page(TEXT, blocks, subtitle=TEXT, lang="fr")
    assert "<script" not in html
    assert html.count("&lt;script&gt;") >= 18
    assert '<html lang="fr">' in html
    assert '<td class="text"><svg' in html


def test_a_page_loads_nothing_and_always_encodes():
    html = pages.render_page("\ud800\0", [])
    assert "default-src 'none'" in html
    assert not re.search(rb"src=|href=|url\(|\0", html.encode())


def test_only_web_addresses_become_links():
    assert pages.link("x", "javascript:alert(1)") == "x"
    assert 'href="https://example.com"' in pages.link("x", "https://example.com")


def test_columns_of_numbers_are_aligned():
    html = pages.table(["a", "b"], [["007", Decimal("1.50")], ["x", None]])
    assert '<td class="text">007</td><td class="number">1.50</td>' in html
    assert "None" not in html


def test_bars_are_in_proportion():
    assert widths(pages.bar_chart([("a", 1), ("b", Decimal(4))])) == [90, 360]
    assert widths(pages.bar_chart([("a", 50), ("b", 200)], maximum=100)) == [180, 360]


def test_odd_values_draw_nothing():
    assert widths(pages.bar_chart([("a", 0), ("b", -1), ("c", float("nan"))])) == [0, 0, 0]
    assert "<rect" not in pages.bar_chart([]) + pages.histogram([])


def test_a_rare_value_stays_visible_in_a_histogram():
    heights = re.findall(r'<rect [^>]*height="([^"]+)"', pages.histogram([10_000, 1, 0]))
    assert heights == ["32.0", "1.0", "0.0"]
