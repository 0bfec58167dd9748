// Signs in, then draws the page.

import { signIn, signOut, takeLinkToken } from "./api/account.js";
import { SIGNED_OUT } from "./api/client.js";
import { redraw } from "./lib/dom.js";
import { settleLanguage } from "./lib/language.js";
import { frame } from "./shell/frame.js";
import { clearProblem, showProblem } from "./shell/notices.js";
import { applyTheme } from "./shell/preferences.js";
import { signInPage } from "./shell/sign-in.js";
import { loadViews } from "./views/index.js";

const root = document.getElementById("page");
let me = null;
let shown = null;

function draw(refusal) {
  settleLanguage(me?.lang);
  clearProblem();
  shown?.close?.();
  shown = me ? frame(me, { redraw: draw, leave }) : signInPage(refusal, enter, draw);
  redraw(root, shown.node);
  if (!me && !document.activeElement.dataset.key) root.querySelector("input, button").focus();
}

function leave(refusal) {
  signOut();
  me = null;
  if (!refusal) history.replaceState(null, "", location.pathname);
  draw(refusal);
}

const causeOf = ({ code }, otherwise) => (code === "unauthorized" ? otherwise : code);

async function enter(offered = null) {
  try {
    const account = await signIn(offered, (error) => me && leave(causeOf(error, "revoked")));
    const failed = await loadViews(account.apps);
    me = account;
    draw();
    if (failed.length) showProblem({ code: "view_failed", message: failed.join(", ") });
  } catch (error) {
    me = null;
    const refused = SIGNED_OUT.includes(error.code);
    if (refused && offered === null) signOut();
    draw(refused ? causeOf(error, offered === null ? undefined : "unknown") : undefined);
    if (!refused) showProblem(error, () => enter(offered));
  }
}

addEventListener("hashchange", () => {
  const token = takeLinkToken();
  if (token !== null) enter(token);
  else shown?.navigate?.();
});
// Another tab signed in or out.
addEventListener("storage", ({ key }) => key === "filrouge.token" && enter());

applyTheme();
enter(takeLinkToken());
