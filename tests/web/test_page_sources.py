"""The scripts, styles and markup of the page and of the applications' views."""

import re
from pathlib import Path

import filrouge

PACKAGE = Path(filrouge.__file__).parent


def test_the_source_parses_no_markup_and_names_no_other_site():
    sources = [file for file in PACKAGE.rglob("*") if file.suffix in (".js", ".css", ".html")]
    unsafe = r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\("
    assert sources
    assert [file.name for file in sources if re.search(unsafe, file.read_text("utf-8"))] == []
    ours = [file for file in sources if file.parent.name != "vendor"]  # which credits its authors
    site = r"https?://(?!www\.w3)"
    assert [file.name for file in ours if re.search(site, file.read_text("utf-8"))] == []


def test_each_text_has_the_same_values_in_both_languages():
    pair = re.compile(r'(\w+): \[\s*"([^"]*)",\s*"([^"]*)",?\s*\]')
    pairs = [p for file in PACKAGE.rglob("*.js") for p in pair.findall(file.read_text("utf-8"))]
    assert len(pairs) > 200
    for key, english, french in pairs:
        assert set(re.findall(r"\{(\w+)", english)) == set(re.findall(r"\{(\w+)", french)), key
