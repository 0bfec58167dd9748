"""Stored indexes hold folded words, so these values are a format."""

import pytest

from filrouge.apps.diligence import names
from filrouge.apps.shop import words
from filrouge.apps.tutor import spelling
from filrouge.folding import fold
from filrouge.kit import tables

TEXT = "Cœur & Łódź, STRAßE x² ﬁn Ёж が कुल"


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (fold, "coeur & lodz, strasse x2 fin еж か कल"),
        (words.fold, "coeur & lodz, strasse x2 fin еж か\u3099 कुल"),
        (spelling.fold, "coeur & lodz, strasse x² fin еж か\u3099 कुल"),
        (names.fold, "coeur  and  lodz, strasse x2 fin ezh か कुल"),
        (tables.fold, "coeurlodzstrassex2finежかकल"),
    ],
    ids=["store", "shop", "tutor", "diligence", "tables"],
)
def test_each_use_keeps_what_it_must_tell_apart(function, expected):
    assert function(TEXT) == expected
