// What the page says outside the thread: a problem for all, and news for screen readers.

import { SIGNED_OUT } from "../api/client.js";
import { h, redraw } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { button, iconButton } from "../lib/widgets.js";

const PROBLEMS = {
  network: ["The server cannot be reached.", "Le serveur est injoignable."],
  store_unavailable: ["The database is not answering.", "La base de données ne répond pas."],
  model_unavailable: ["The model is not answering.", "Le modèle ne répond pas."],
  no_model: ["This server has no model.", "Ce serveur n’a pas de modèle."],
  turn_timeout: [
    "That took too long. What was done is kept.",
    "Le délai est dépassé. Ce qui a été fait est conservé.",
  ],
  request_timeout: ["The request stopped on its way.", "L’envoi s’est interrompu."],
  rate_limited: ["Too many requests. Wait a moment.", "Trop de requêtes. Patientez un instant."],
  queue_full: [
    "The server is busy. Wait a moment.",
    "Le serveur est occupé. Patientez un instant.",
  ],
  budget_exceeded: [
    "Today’s budget for the model is spent.",
    "Le budget du jour pour le modèle est épuisé.",
  ],
  too_large: ["That is too large.", "C’est trop volumineux."],
  quota_exceeded: [
    "Your space is full. Delete a conversation.",
    "Votre espace est plein. Supprimez une conversation.",
  ],
  conversation_full: [
    "This conversation is full. Start a new one.",
    "Cette conversation est pleine. Commencez-en une autre.",
  ],
  issuer_unavailable: [
    "The sign-in service is not answering.",
    "Le service de connexion ne répond pas.",
  ],
  signed_out: ["Your access had ended.", "Votre accès avait pris fin."],
  invalid_input: ["That could not be used.", "Cela n’a pas pu être utilisé."],
  invalid_request: ["That could not be used.", "Cela n’a pas pu être utilisé."],
  forbidden: ["That is not allowed.", "Ce n’est pas autorisé."],
  not_found: ["That no longer exists.", "Cela n’existe plus."],
  conflict: [
    "Something else changed this at the same time.",
    "Une autre modification a eu lieu en même temps.",
  ],
  not_installed: ["The server lacks a component.", "Il manque un composant au serveur."],
  view_failed: [
    "An application’s view could not be loaded.",
    "La vue d’une application n’a pas pu être chargée.",
  ],
  internal: ["Something went wrong.", "Une erreur s’est produite."],
};
const WORTH_RETRYING =
  /^(network|internal|conflict|rate_limited|queue_full|.*_unavailable|.*_timeout)$/;

const t = texts({ ...PROBLEMS, retry: ["Try again", "Réessayer"], dismiss: ["Dismiss", "Fermer"] });
const problem = document.getElementById("problem");
const announcer = document.getElementById("announcer");

export const clearProblem = () => problem.replaceChildren();

function show(headline, detail, retry) {
  const again = () => {
    clearProblem();
    retry();
  };
  const words = h("div", h("strong", headline), detail && h("p", detail));
  const actions = [
    retry && button("", again, t("retry")),
    iconButton("close", t("dismiss"), clearProblem),
  ];
  redraw(problem, h("div.toast", icon("alert"), words, actions));
}

/** A sentence, and the server's own. That one has only an id to add to "no longer exists". */
export function problemText({ code, message }) {
  if (SIGNED_OUT.includes(code)) return [t("signed_out")];
  return [t(Object.hasOwn(PROBLEMS, code) ? code : "internal"), code !== "not_found" && message];
}

export function showProblem(error, retry) {
  if (SIGNED_OUT.includes(error.code)) return; // the sign-in page says so
  const isPassing = !Object.hasOwn(PROBLEMS, error.code) || WORTH_RETRYING.test(error.code);
  const [headline, detail] = problemText(error);
  show(headline, detail, isPassing && retry);
}

export const showNews = (sentence) => show(sentence);

/** Shows a tool's refusal. Gives the result back if it was not one. */
export function unlessRefused(result) {
  if (!result?.error) return result;
  show(String(result.error));
}

export function announce(text) {
  announcer.replaceChildren(h("p", text));
}
