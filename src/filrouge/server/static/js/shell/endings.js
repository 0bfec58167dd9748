// Why a turn or a reply did not finish, in the thread.

import { h } from "../lib/dom.js";
import { texts } from "../lib/language.js";
import { button, notice } from "../lib/widgets.js";

const CAUSES = {
  user: ["You stopped this.", "Vous avez arrêté la réponse."],
  timeout: ["No answer came in time.", "Aucune réponse n’est arrivée à temps."],
  cancelled: ["This was interrupted.", "Le traitement a été interrompu."],
  crash: [
    "The server stopped before it had finished.",
    "Le serveur s’est arrêté avant d’avoir fini.",
  ],
  error: ["The agent failed.", "L’agent a échoué."],
  BudgetExceeded: ["The budget for the model is spent.", "Le budget du modèle est épuisé."],
  StoreUnavailable: ["The database did not answer.", "La base de données n’a pas répondu."],
};
const MODEL_FAULTS = {
  outage: ["The model failed.", "Le modèle a échoué."],
  rate_limit: ["The model has too many requests.", "Le modèle reçoit trop de requêtes."],
  timeout: ["The model did not answer in time.", "Le modèle n’a pas répondu à temps."],
  empty: ["The model gave an empty answer.", "Le modèle a donné une réponse vide."],
  cut_short: [
    "The model reached its length limit before its first word.",
    "Le modèle a atteint sa limite de longueur avant son premier mot.",
  ],
  malformed: [
    "The model asked for a tool in a way that cannot be read.",
    "Le modèle a demandé un outil de façon illisible.",
  ],
  too_long: [
    "This answer is cut short: the model reached its length limit.",
    "Cette réponse est tronquée : le modèle a atteint sa limite de longueur.",
  ],
  unfinished: [
    "This answer is cut short: the model did not finish it.",
    "Cette réponse est tronquée : le modèle ne l’a pas terminée.",
  ],
  refused: [
    "The model refused to go on, for safety.",
    "Le modèle a refusé de continuer, par sécurité.",
  ],
};

const [cause, modelFault] = [texts(CAUSES), texts(MODEL_FAULTS)];
const t = texts({
  kept: ["What was done above is kept.", "Ce qui a été fait ci-dessus est conservé."],
  retry: ["Try again", "Réessayer"],
});

function headline({ by, error, reason }) {
  if (reason) return modelFault(Object.hasOwn(MODEL_FAULTS, reason) ? reason : "outage");
  return cause([error, by, "error"].find((key) => Object.hasOwn(CAUSES, key)));
}

/** `retry`, if given, goes on with the turn. */
export function endingEntry({ id, ending, afterResults }, retry) {
  const { by, error, reason, message } = ending;
  const spoken = [headline(ending), afterResults && t("kept")].filter(Boolean).join(" ");
  const isPlain = ["user", "crash", "cancelled"].includes(by) || reason === "empty";
  const detail = !isPlain && (/^The (agent|model) failed\.$/.test(message) ? error : message);
  const tone = by === "user" ? "neutral" : by === "model" ? "warn" : "bad";
  const draw = () =>
    h(
      "div.ending",
      notice(
        tone,
        h("p", spoken),
        detail && h("p.hint", { lang: "en" }, detail),
        retry && button("", retry, t("retry")),
      ),
    );
  return { key: id, version: Boolean(retry), spoken, reply: true, draw };
}
