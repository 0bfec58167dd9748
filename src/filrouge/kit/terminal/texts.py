"""The terminal's fixed texts."""

from filrouge.kit.texts import Texts

TEXTS = Texts(
    state=("Show what is remembered.", "Afficher ce qui est retenu."),
    history=("Show the conversation, or its last N events.", "Afficher la conversation."),
    forget=("Delete this conversation and start again.", "Effacer cette conversation."),
    pending=(
        'Answer what waits for you. "n: REASON" rejects with a reason.',
        "Répondre aux demandes en attente. « n: MOTIF » refuse avec un motif.",
    ),
    retry=(
        "Go on with a turn that did not finish, or ask for another answer.",
        "Reprendre un tour inachevé, ou demander une autre réponse.",
    ),
    edit=(
        "List your messages, or replace the Nth and all that followed it.",
        "Lister vos messages, ou remplacer le N-ième et toute la suite.",
    ),
    rename=("Give this conversation a title.", "Donner un titre à cette conversation."),
    conversations=(
        "List your conversations, or those that have these words.",
        "Lister vos conversations, ou celles qui contiennent ces mots.",
    ),
    help=("List the commands.", "Lister les commandes."),
    quit=("Leave. The conversation is kept.", "Quitter. La conversation est conservée."),
    command=("Command", "Commande"),
    key=("Key", "Clé"),
    value=("Value", "Valeur"),
    title=("Title", "Titre"),
    nothing=("Nothing yet.", "Rien pour l'instant."),
    no_match=("No conversation has these words.", "Aucune conversation ne contient ces mots."),
    renamed=("Renamed.", "Conversation renommée."),
    edit_usage=(
        "Type /edit N TEXT. /edit alone lists your messages, with their numbers.",
        "Tapez /edit N TEXTE. /edit seul liste vos messages, avec leurs numéros.",
    ),
    forgotten=(
        "Conversation deleted. Your user: keys are kept.",
        "Conversation effacée. Vos clés user: sont conservées.",
    ),
    unknown=(
        "Unknown command /{name}. Try /{near}.",
        "Commande /{name} inconnue. Essayez /{near}.",
    ),
    approve=("Approve? [y/N] ", "Confirmer ? [o/N] "),
    approve_or_edit=("Approve? [y/N, e to edit] ", "Confirmer ? [o/N, e pour modifier] "),
    answer=("Answer", "Réponse"),
    result=("Result", "Résultat"),
    yes_or_no=("y/n", "o/n"),
    optional=("optional", "facultatif"),
    waiting=("Not answered: /pending asks again.", "Sans réponse : /pending redemande."),
    waits=(
        "{name} is waiting. /pending lets you answer it.",
        "{name} est en attente. /pending permet d'y répondre.",
    ),
    cut_short=("This answer was cut short.", "Cette réponse a été interrompue avant la fin."),
    refused=("The model refused to go on.", "Le modèle a refusé de poursuivre."),
    stopped=("Stopped.", "Arrêté."),
    unfinished=(
        "The last turn did not finish. {cause} /retry goes on with it.",
        "Le dernier tour est inachevé. {cause} /retry le reprend.",
    ),
    conflict=("Conflict on {key}, with {writer}.", "Conflit sur {key}, avec {writer}."),
)
