import { h } from "../lib/dom.js";
import { flourish } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { field, form, notice } from "../lib/widgets.js";
import { preferences } from "./preferences.js";

const t = texts({
  motto: ["Conversations that remember.", "Des conversations qui se souviennent."],
  token: ["Access token", "Jeton d’accès"],
  enter: ["Sign in", "Se connecter"],
  help: [
    "Whoever runs this server can make you one:",
    "La personne qui gère ce serveur peut vous en créer un :",
  ],
  unknown: ["This token is unknown or has been revoked.", "Ce jeton est inconnu ou a été révoqué."],
  revoked: ["Your access has ended. Sign in again.", "Votre accès a pris fin. Reconnectez-vous."],
  token_expired: ["This token has expired.", "Ce jeton a expiré."],
  signed_out: ["Sign in to this site first.", "Connectez-vous d’abord à ce site."],
  again: ["Try again", "Réessayer"],
});

export function signInPage(refusal, enter, redrawPage) {
  document.title = `${t("enter")} · filrouge`;
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const withToken = form(
    ".card",
    (data) => enter(data.get("token")),
    field(t("token"), input),
    refusal && h("div", { role: "alert" }, notice("bad", t(refusal))),
    h("button.primary", t("enter")),
    h("p.hint", t("help"), " ", h("code", "filrouge token create NAME")),
  );
  // The application that this page is mounted in names the user: a token would be of no use.
  const withHost = form(
    ".card",
    () => location.reload(),
    h("div", { role: "alert" }, notice("bad", t("signed_out"))),
    h("button.primary", t("again")),
  );
  const entry = refusal === "signed_out" ? withHost : withToken;
  const title = h("header", h("h1", "fil", h("em", "rouge")), h("p", t("motto")));
  return {
    node: h(
      "main.sign-in",
      title,
      flourish(),
      entry,
      preferences(() => redrawPage(refusal)),
    ),
  };
}
