// The sanctions lists that the database keeps for every dossier. An admin updates them.

import { button, h, notice, redraw, request, showProblem } from "../../kit.js";
import { path } from "../../api/client.js";
import { lang } from "../../lib/language.js";
import { t } from "./texts.js";

const PUBLISHERS = ["fr", "eu", "un", "uk", "us"];

function item(kept) {
  const doubts = [kept.is_old && t("listOld"), kept.unread > 0 && t("listUnread")];
  return h(
    "li",
    h(
      "div",
      h("span", kept.name),
      h(kept.date ? "small" : "small.doubt", kept.date || t("noDate"), " · ", t("entries", kept)),
      doubts.filter(Boolean).map((text) => h("small.doubt", text)),
    ),
  );
}

function keptLists(userPath) {
  const node = h("ul.files");
  const load = () =>
    request(`${userPath}/lists`).then(
      (lists) => redraw(node, lists.length ? lists.map(item) : h("li.hint", t("noLists"))),
      showProblem,
    );
  return { node, load };
}

export function listsPanel(conversation) {
  const { node, load } = keptLists(conversation.userPath);
  return { node: h("section", { "aria-label": t("lists") }, h("h2", t("lists")), node), load };
}

export function listsScreen({ path: appPath, user }) {
  const { node, load } = keptLists(`${appPath}/${path("users", user)}`);
  const status = h("div.stack", { "aria-live": "polite" });

  async function update() {
    const failures = [];
    for (const key of PUBLISHERS) {
      redraw(status, h("p.hint", t("fetching", { key: key.toUpperCase() })), failures);
      const asked = { method: "POST", query: { lang }, once: true };
      const { error } = await request(`${appPath}/lists/${key}/update`, asked).catch((failure) => ({
        error: failure.message || t("unreachable"),
      }));
      if (error) failures.push(notice("bad", error));
      await load();
    }
    redraw(status, failures);
  }

  load();
  const actions = h("div.actions", button(".primary", update, t("updateLists")));
  return { node: h("div.stack.dossier-panel", node, actions, status) };
}
