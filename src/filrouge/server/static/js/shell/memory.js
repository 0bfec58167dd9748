// What the agent remembers, by scope. A key opens on its value and on who wrote it.

import { h, redraw, whenChanged } from "../lib/dom.js";
import { differences } from "../lib/differences.js";
import { moment, shorten } from "../lib/format.js";
import { texts } from "../lib/language.js";
import { jsonBlock } from "./entries.js";
import { showProblem } from "./notices.js";
import { linkTo } from "./routes.js";

const WRITES_SHOWN = 20;
const CHANGES_SHOWN = 6;

const t = texts({
  title: ["What it remembers", "Ce qu’il retient"],
  lead: ["Open a key to see who wrote it.", "Ouvrez une clé pour voir qui l’a écrite."],
  session: ["In this conversation", "Dans cette conversation"],
  user: ["About you", "Sur vous"],
  app: ["For everyone", "Pour tout le monde"],
  nothing: ["Nothing yet", "Rien pour l’instant"],
  history: ["Written by", "Écrit par"],
  you: ["You", "Vous"],
  start: ["Set at the start", "Défini au départ"],
  agent: ["agent {agent}", "agent {agent}"],
  elsewhere: ["another conversation", "une autre conversation"],
  someone: ["another user", "une autre personne"],
  hidden: ["value hidden", "valeur masquée"],
  deleted: ["deleted", "supprimé"],
  same: ["no change", "aucun changement"],
  more: [
    "and {count|other change|other changes}",
    "et {count|autre changement|autres changements}",
  ],
});

const scopeOf = (key) => key.match(/^(user|app):/)?.[1] ?? "session";

function glow(node) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  node.animate({ backgroundColor: ["var(--red-wash)", "transparent"] }, 1800);
}

function writer({ agent, tool, userId }, me) {
  if (tool) return [h("code", tool), " ", agent && h("span", t("agent", { agent }))];
  if (agent === "user")
    return h("strong", userId === me.user ? t("you") : (userId ?? t("someone")));
  return h("strong", agent ? t("agent", { agent }) : t("start"));
}

/** What a write did to the value that the one before it left. */
function changesOf(write, previous) {
  if (write.deleted || write.hidden) return [t(write.deleted ? "deleted" : "hidden")];
  if (!previous || previous.deleted || previous.hidden)
    return [shorten(JSON.stringify(write.value), 120)];
  const lines = differences(previous.value, write.value);
  const count = lines.length - CHANGES_SHOWN;
  if (count > 0) return [...lines.slice(0, CHANGES_SHOWN), t("more", { count })];
  return lines.length ? lines : [t("same")];
}

function writeItem(write, previous, { me, app, id }) {
  const mine = write.userId === me.user;
  const elsewhere = mine && write.sessionId && write.sessionId !== id;
  const place = elsewhere
    ? h("a", { href: linkTo(app.name, write.sessionId) }, t("elsewhere"))
    : !mine && (write.userId ?? t("someone"));
  return h(
    "li",
    h("p", writer(write, me)),
    h("small", moment(write.time), place && [" · ", place]),
    changesOf(write, previous).map((line) => h("code.change", line)),
  );
}

function keyRow(conversation, key) {
  const [preview, body] = [h("span.value"), h("div")];
  const node = h("details.key", { ontoggle: load }, h("summary", h("code", key), preview), body);
  let loads = 0;

  async function load() {
    if (!node.open) return;
    const mine = ++loads;
    try {
      const writes = await conversation.keyHistory(key, WRITES_SHOWN + 1);
      if (mine !== loads) return;
      const items = writes
        .reverse()
        .slice(0, WRITES_SHOWN)
        .map((write, at) => writeItem(write, writes[at + 1], conversation));
      redraw(
        body,
        jsonBlock(conversation.state[key]),
        h("p.eyebrow", t("history")),
        h("ol.writes", items),
      );
    } catch (error) {
      showProblem(error, load);
    }
  }

  const show = whenChanged((value) => {
    preview.textContent = shorten(JSON.stringify(value), 80);
    load();
  });
  return { node, show };
}

export function memoryPanel(conversation) {
  const rows = new Map();
  const scopes = ["session", "user", "app"].map((scope) => {
    const keys = h("div");
    const show = whenChanged((names) =>
      redraw(
        keys,
        names.length ? names.map((key) => rows.get(key).node) : h("p.hint", t("nothing")),
      ),
    );
    return {
      scope,
      show,
      node: h("div.scope", { "data-scope": scope }, h("h3.eyebrow", t(scope)), keys),
    };
  });
  let before = conversation.state;

  function update() {
    const { state } = conversation;
    const keys = Object.keys(state)
      .filter((key) => !key.startsWith("temp:"))
      .sort();
    for (const key of keys) {
      if (!rows.has(key)) rows.set(key, keyRow(conversation, key));
      const row = rows.get(key);
      row.show(state[key]);
      if (
        before[key] !== state[key] &&
        JSON.stringify(before[key]) !== JSON.stringify(state[key])
      ) {
        glow(row.node);
      }
    }
    before = state;
    for (const { scope, show } of scopes) show(keys.filter((key) => scopeOf(key) === scope));
  }

  const heading = [h("h2", t("title")), h("p.hint", t("lead"))];
  return {
    node: h(
      "section.memory",
      { "aria-label": t("title") },
      heading,
      scopes.map(({ node }) => node),
    ),
    update,
  };
}
