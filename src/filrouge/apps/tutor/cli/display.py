"""What the tutor's commands print."""

from textwrap import indent
from typing import Any

from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import Language, Texts

Result = dict[str, Any]

_NOTIONS_SHOWN = 8
TEXTS = Texts(
    hello=("Hello, {user}.", "Bonjour, {user}."),
    welcome_back=("Welcome back, {user}.", "Bon retour, {user}."),
    new_theme=(
        "Up to 6 questions will find your level in {theme}.",
        "Au plus 6 questions vont situer votre niveau en {theme}.",
    ),
    standing=(
        "{theme}: level {level} of 5{provisional}, {right} right, {wrong} wrong.",
        "{theme} : niveau {level} sur 5{provisional} ; justes : {right}, fausses : {wrong}.",
    ),
    provisional=(" (placement not finished)", " (positionnement en cours)"),
    to_review=("  To review: {notions}", "  À revoir : {notions}"),
    due=(" ({due} due now)", " (dont {due} maintenant)"),
    nothing_to_review=("  Nothing to review.", "  Rien à revoir."),
    missed_words=("Last words missed: {words}", "Derniers mots manqués : {words}"),
    no_progress=("No answer yet.", "Aucune réponse pour l'instant."),
    commands=(
        "/help lists the commands; /quit leaves. Every answer is saved.",
        "/help liste les commandes ; /quit permet de sortir. Chaque réponse est enregistrée.",
    ),
    start=("Let's start.", "Commençons."),
    placement=("{theme} · placement", "{theme} · positionnement"),
    practice=("{theme} · level {level} question", "{theme} · question de niveau {level}"),
    review=("{theme} · review", "{theme} · révision"),
    right=("Right.", "Juste."),
    spelling=("Right. It is written: {expected}", "Juste. Cela s'écrit : {expected}"),
    nearly=(
        "Right, for {credit:.0%}. The full answer: {expected}",
        "Juste à {credit:.0%}. La réponse complète : {expected}",
    ),
    partly=(
        "Only partly right ({credit:.0%}). The answer: {expected}",
        "En partie juste seulement ({credit:.0%}). La réponse : {expected}",
    ),
    wrong=("Wrong. The answer: {expected}", "Faux. La réponse : {expected}"),
    kept=("Kept to review: {notion}", "À revoir : {notion}"),
    retired=("Five successes: this word is retired.", "Cinq réussites : ce mot est acquis."),
    placed=("Placement done: level {level}.", "Positionnement terminé : niveau {level}."),
    up=("Two right in a row: up to level {level}.", "Deux justes de suite : niveau {level}."),
    down=("Two wrong in a row: down to level {level}.", "Deux fausses de suite : niveau {level}."),
    level_set=(
        "Level {level}, from the next question.",
        "Niveau {level} dès la question suivante.",
    ),
    theme=("Theme", "Thème"),
    level=("Level {level}", "Niveau {level}"),
    imported=(
        "Imported into {theme}: {imported}. Skipped: {skipped}.",
        "Questions importées dans {theme} : {imported}. Ignorées : {skipped}.",
    ),
    skipped=("Line {line}: {reason}", "Ligne {line} : {reason}"),
    study=("Study them with: {command}", "Pour les travailler : {command}"),
    written=("Wrote {path}", "Fichier écrit : {path}"),
    help_next=("Show a bank question.", "Afficher une question de la banque."),
    help_answer=("Answer the bank question.", "Répondre à la question de la banque."),
    help_theme=("List the themes, or change to one.", "Lister les thèmes, ou en changer."),
    help_level=("Go down to an easier level.", "Descendre à un niveau plus facile."),
    help_progress=("Show your levels and reviews.", "Afficher vos niveaux et vos révisions."),
    help_forget=(
        "Delete this conversation. Your progress is kept.",
        "Effacer cette conversation. Votre progression est conservée.",
    ),
)


def greeting(user: str, theme: str, result: Result, lang: Language) -> None:
    say(TEXTS(lang, "welcome_back" if result["themes"] else "hello", user=user), "bold")
    if result["themes"]:
        progress(result, lang)
    if theme not in result["themes"]:
        say(TEXTS(lang, "new_theme", theme=theme))


def progress(result: Result, lang: Language) -> None:
    for theme, standing in result["themes"].items():
        provisional = "" if standing["placed"] else TEXTS(lang, "provisional")
        say(TEXTS(lang, "standing", theme=theme, provisional=provisional, **standing))
        notions = standing["to_review"]
        shown = "; ".join(notions[:_NOTIONS_SHOWN])
        if len(notions) > _NOTIONS_SHOWN:
            shown += f"; +{len(notions) - _NOTIONS_SHOWN}"
        if standing["due"]:
            shown += TEXTS(lang, "due", **standing)
        say(TEXTS(lang, "to_review" if notions else "nothing_to_review", notions=shown))
    if result["missed_words"]:
        say(TEXTS(lang, "missed_words", words="; ".join(result["missed_words"])))
    if not result["themes"]:
        say(TEXTS(lang, "no_progress"))


def question(result: Result, lang: Language) -> None:
    say()
    say(TEXTS(lang, result["stage"], theme=result["theme"], level=result["level"]), "bold cyan")
    say(result["prompt"])
    if result["code"]:
        say(f"\n{indent(result['code'], '    ')}\n", "yellow")
    for number, item in enumerate(result["items"], 1):
        say(f"  {number}. {item}")
    for choice in result["choices"]:
        say(f"  {choice['label']}) {choice['text']}")
    say(result["hint"], "dim")


def verdict(result: Result, lang: Language) -> None:
    if not result["correct"]:
        key = "partly" if result["credit"] else "wrong"
    else:
        key = "nearly" if result["credit"] < 1 else "spelling" if result["misspelt"] else "right"
    text = TEXTS(lang, key, credit=result["credit"], expected=result["expected"])
    say(text, "green" if result["correct"] else "red")
    for remark in filter(None, (result["feedback"], result["explanation"])):
        say(remark)
    if not result["correct"]:
        say(TEXTS(lang, "kept", notion=result["notion"]), "dim")
    if result.get("retired"):
        say(TEXTS(lang, "retired"), "bold")
    if result["change"]:
        say(TEXTS(lang, result["change"], level=result["level"]), "bold")


def themes(rows: list[Result], lang: Language) -> None:
    levels = [TEXTS(lang, "level", level=level) for level in range(1, 6)]
    print_table(
        [TEXTS(lang, "theme"), "Questions", *levels],
        [[row["theme"], row["questions"], *row["by_level"]] for row in rows],
    )
