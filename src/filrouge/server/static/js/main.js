// Signs in, then draws the page.

import { signIn, signOut, takeLinkToken, takeOverTab } from "./api/account.js";
import { SIGNED_OUT, request } from "./api/client.js";
import { redraw } from "./lib/dom.js";
import { settleLanguage, texts } from "./lib/language.js";
import { frame } from "./shell/frame.js";
import { announce, clearProblem, showNews, showProblem } from "./shell/notices.js";
import { applyTheme } from "./shell/preferences.js";
import { signInPage } from "./shell/sign-in.js";
import { loadViews } from "./views/index.js";

const t = texts({
  another: ["You are now signed in as {user}.", "Cette session est maintenant celle de {user}."],
});

const root = document.getElementById("page");
let me = null;
let shown = null;

function draw(refusal) {
  settleLanguage(me?.lang);
  clearProblem();
  announce(""); // it may hold what the last user was told
  shown?.close?.();
  shown = me ? frame(me, { redraw: draw, leave }) : signInPage(refusal, enter, draw);
  redraw(root, shown.node);
  if (!me && !document.activeElement.dataset.key) root.querySelector("input, button").focus();
}

const forgetAddress = () => history.replaceState(null, "", location.pathname);

/** One whose access has ended finds their place and their drafts again. */
function leave(refusal) {
  signOut();
  me = null;
  if (!refusal) {
    takeOverTab(null);
    forgetAddress();
  }
  draw(refusal);
}

let isChecking = false;

/** A proxy or a host may begin to name someone else at any time. */
async function checkUser() {
  if (!me || me.hasToken || isChecking) return;
  isChecking = true;
  const now = await request("me", { once: true }).catch(() => me);
  if (me && now.user !== me.user) await enter();
  isChecking = false;
}

function onRefused(code) {
  if (!SIGNED_OUT.includes(code)) checkUser();
  else if (me) leave(code === "unauthorized" ? "revoked" : code);
}

async function enter(offered = null) {
  try {
    const account = await signIn(offered, onRefused);
    const failed = await loadViews(account.apps);
    shown?.close?.();
    const isAnother = takeOverTab(account.user);
    if (isAnother) forgetAddress();
    me = account;
    draw();
    if (isAnother) showNews(t("another", me));
    if (failed.length) showProblem({ code: "view_failed", message: failed.join(", ") });
  } catch (error) {
    me = null;
    const refused = SIGNED_OUT.includes(error.code);
    if (refused && offered === null) signOut();
    const unknown = offered === null ? undefined : "unknown";
    draw(refused && (error.code === "unauthorized" ? unknown : error.code));
    if (!refused) showProblem(error, () => enter(offered));
  }
}

addEventListener("focus", checkUser);
addEventListener("hashchange", () => {
  const token = takeLinkToken();
  if (token !== null) enter(token);
  else shown?.navigate?.();
});
// Another tab signed in or out.
addEventListener("storage", ({ key }) => key === "filrouge.token" && enter());

applyTheme();
enter(takeLinkToken());
