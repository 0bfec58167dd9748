"""Company names, reduced to the words that tell one company from another."""

import functools
import re
import unicodedata

from rapidfuzz import process
from rapidfuzz.distance import OSA

from filrouge.kit import texts

_REMEMBERED_WORDS = 20_000
_LATIN = "a,b,v,g,d,e,zh,z,i,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya,i,e,g"
_CYRILLIC = str.maketrans(
    dict(zip("абвгдежзиклмнопрстуфхцчшщъыьэюяієґ", _LATIN.split(","), strict=True))
)

_LONG_FORMS = re.compile(
    r"\b(?:(?:public |open |closed )?joint stock(?: commercial)?(?: company| co)?"
    r"|(?:public )?limited(?: liability)?(?: company| partnership)?"
    r"|societe (?:anonyme|par actions simplifiees?|a responsabilite limitee|en nom collectif)"
    r"|(?:otkrytoe |zakrytoe |publichnoe )?aktsionernoe obsh?chestvo"
    r"|obsh?chestvo s ogranichenno[iy] otvetstvennost[iy]u"
    r"|nauchno proizvodstvenn\w+ (?:obedinenie|obyedineniye|kontsern)"
    r"|gesellschaft mit beschrankter haftung|state corporation)\b"
)
_FORM_WORDS = (
    "company", "corporation", "liability", "limited", "aktsionernoe", "obshchestvo", "kontsern",
)  # fmt: skip
_SYNONYMS = {
    "tech": "technology", "intl": "international",
    "rossii": "russia", "rossiya": "russia", "russie": "russia",
}  # fmt: skip


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLERS = _set("""
    ab ag and ao bv cie cjsc co compagnie company concern corp corporation d de des du et
    etablissements ets eurl for fzco fze gie gmbh inc incorporated jsc kg kontsern l la le les
    llc llp lp ltd ltda npk npo nv oao of ojsc ooo oy pao pjsc plc pte pty sa sarl sas sasu sca sci
    scop se selarl snc societe spa srl ste the zao
""")


def fold(text: str) -> str:
    """Lower case, no accents, Latin letters where there is a usual spelling."""
    plain = texts.fold(text.replace("&", " and ").replace("’", "'"), unicodedata.combining)
    return plain if plain.isascii() else plain.translate(_CYRILLIC)


def words(name: str) -> list[str]:
    """The name's words, without legal forms and articles unless it has nothing else."""
    text = re.sub(r"\b(?:\w\.){2,}(?:\w\b)?|\b\w\.\w\b", _undotted, fold(name))
    everything = re.findall(r"[^\W_]+", text)
    remaining = _LONG_FORMS.sub(" ", " ".join(map(_respelled, everything))).split()
    return [word for word in remaining if word not in _FILLERS] or everything


@functools.lru_cache(maxsize=_REMEMBERED_WORDS)
def _respelled(word: str) -> str:
    """A misspelt legal form would otherwise pass for a rare word."""
    found = process.extractOne(word, _FORM_WORDS, scorer=OSA.distance, score_cutoff=1)
    return found[0] if found else _SYNONYMS.get(word, word)


def _undotted(initials: re.Match[str]) -> str:
    return initials[0].replace(".", "") + " "


_DOUBLED = re.compile(r"(\D)(?=\1)")
_SPELLINGS = (
    ("shch", "sh"), ("sch", "sh"), ("tch", "ch"), ("tech", "teh"), ("kh", "h"), ("ph", "f"),
    ("x", "ks"), ("w", "v"), ("ou", "u"), ("y", "i"), ("j", "i"),
)  # fmt: skip


@functools.lru_cache(maxsize=_REMEMBERED_WORDS)
def sound(word: str) -> str:
    """One spelling for a word's usual transliterations and its plural. Acronyms stay as is."""
    if len(word) < 5:
        return word
    word = word.removesuffix("s")
    if word.endswith("ie"):
        word = word[:-1]
    for written, plain in _SPELLINGS:
        word = word.replace(written, plain)
    return _DOUBLED.sub("", word)


# Words that say little about who a company is, however rare they are on a short list.
COMMON = frozenset(
    map(
        sound,
        _set("""
    aerospace africa agency agricultural aircraft america american asia asset aviation banco
    bank banque business capital center central centre china chinese commercial communications
    conseil construction consulting credit development digital distribution electric electronics
    energie energy engineering enterprise entreprise estate europe european export factoring
    federal finance financial financiere first france french fund gas general generale gestion
    global group groupe heavy high holding import industrial industry information insurance
    international invest investment leasing logistics machinery management manufacturing marine
    media mobile national network new north nuclear offshore oil paris partners pension
    petroleum power private production project railway real regional research resources russia
    russian science securities services shipping solutions south state systems technology
    telecom trade trading transport union united
"""),
    )
)
