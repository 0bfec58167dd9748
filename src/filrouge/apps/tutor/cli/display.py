"""What the tutor's commands print."""

from textwrap import indent
from typing import Any

from filrouge.apps.tutor import wording
from filrouge.apps.tutor.wording import Line
from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import Language, Texts

Result = dict[str, Any]

TEXTS = Texts(
    commands=(
        "/help lists the commands; /quit leaves. Every answer is saved.",
        "/help liste les commandes ; /quit permet de sortir. Chaque réponse est enregistrée.",
    ),
    still_waiting=(
        "The question is still waiting: answer it, or type “next” to see it again.",
        "La question attend toujours : répondez-y, ou tapez « suite » pour la revoir.",
    ),
    start=("Let's start.", "Commençons."),
    theme=("Theme", "Thème"),
    level=("Level {level}", "Niveau {level}"),
    imported=(
        "Imported into {theme}: {imported}. Skipped: {skipped}.",
        "Questions importées dans {theme} : {imported}. Ignorées : {skipped}.",
    ),
    study=("Study them with: {command}", "Pour les travailler : {command}"),
    written=("Wrote {path}", "Fichier écrit : {path}"),
    help_next=("Show a bank question.", "Afficher une question de la banque."),
    help_answer=("Answer the bank question.", "Répondre à la question de la banque."),
    help_skip=("Draw another question.", "Tirer une autre question."),
    no=("no", "non"),
    help_theme=("List the themes, or change to one.", "Lister les thèmes, ou en changer."),
    help_level=("Go down to an easier level.", "Descendre à un niveau plus facile."),
    help_progress=("Show your levels and reviews.", "Afficher vos niveaux et vos révisions."),
    help_forget=(
        "Delete this conversation. Your progress is kept.",
        "Effacer cette conversation. Votre progression est conservée.",
    ),
)


def show(lines: list[Line]) -> None:
    for text, style in lines:
        if style == "code":
            say(f"\n{indent(text, '    ')}\n", "yellow")
        elif style == "item":
            say(f"  {text}")
        elif style == "model":
            say("tutor: ", "bold cyan", end="")
            say(text)
        elif style == "title":
            say(f"\n{text}", "bold cyan")
        else:
            say(text, style)


def progress(result: Result, lang: Language) -> None:
    show(wording.progress(result, lang))


def themes(rows: list[Result], lang: Language) -> None:
    levels = [TEXTS(lang, "level", level=level) for level in range(1, 6)]
    print_table(
        [TEXTS(lang, "theme"), "Questions", *levels],
        [[row["theme"], row["questions"], *row["by_level"]] for row in rows],
    )
