// The sidebar's list of one application's conversations: search, rename and delete.

import { path, request } from "../api/client.js";
import { h, redraw } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { askedFor, button, confirmed, iconButton } from "../lib/widgets.js";
import { describe } from "../views/index.js";
import { announce, showProblem } from "./notices.js";
import { linkTo, linkToNew } from "./routes.js";

const PAGE = 20;
const MOST_FOUND = 50;
const LONGEST_TITLE = 80;
const TYPING_MS = 250;

const t = texts({
  heading: ["Conversations", "Conversations"],
  fresh: ["New conversation", "Nouvelle conversation"],
  none: ["None yet.", "Aucune pour l’instant."],
  more: ["Show older ones", "Voir les plus anciennes"],
  search: ["Search conversations", "Chercher une conversation"],
  unfound: ["None has these words.", "Aucune ne contient ces mots."],
  found: ["{count|conversation|conversations}", "{count|conversation|conversations}"],
  tooMany: [
    "Only the latest {count} are shown. Add a word.",
    "Seules les {count} dernières sont affichées. Ajoutez un mot.",
  ],
  rename: ["Rename “{title}”", "Renommer « {title} »"],
  title: ["Title", "Titre"],
  save: ["Rename", "Renommer"],
  remove: ["Delete “{title}”", "Supprimer « {title} »"],
  question: ["Delete “{title}”?", "Supprimer « {title} » ?"],
  detail: [
    "It was last used on {date}. Its messages and files go for good. What is remembered about you stays.",
    "Dernière utilisation : {date}. Ses messages et ses fichiers seront perdus. Ce qui est retenu sur vous est conservé.",
  ],
  agree: ["Delete", "Supprimer"],
  removed: ["The conversation is deleted.", "La conversation est supprimée."],
});

/** By id. Those that would have the same title are numbered, from the oldest. */
function titlesOf(items, app) {
  const { untitled, subjectName } = describe(app);
  const [titles, counts] = [new Map(), new Map()];
  for (const { id, title, subject } of items.toSorted((a, b) => a.createTime - b.createTime)) {
    const name = title ?? (subject ? `${subjectName(subject)} · ${untitled}` : untitled);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    titles.set(id, { name, number: counts.get(name) > 1 ? ` (${counts.get(name)})` : "" });
  }
  return titles;
}

export function conversationList(me, app) {
  const base = path("apps", app.name, "users", me.user);
  const rows = h("ul");
  let [items, found, next, selected, loads, searches, typing] = [null, null, null, null, 0, 0];

  async function load(query, kept) {
    const mine = ++loads;
    try {
      const page = await request(`${base}/conversations`, { query });
      if (mine !== loads) return;
      const added = page.conversations.filter(({ id }) => !kept.some((item) => item.id === id));
      [items, next] = [[...kept, ...added], page.next];
      draw();
    } catch (error) {
      showProblem(error, () => load(query, kept));
    }
  }

  async function find() {
    const [mine, search] = [++searches, searchBox.value.trim()];
    try {
      const query = { search, limit: MOST_FOUND };
      const page = search && (await request(`${base}/conversations`, { query }));
      if (mine !== searches) return;
      found = page ? page.conversations : null;
      draw();
    } catch (error) {
      showProblem(error, find);
    }
  }

  const refresh = () =>
    Promise.all([
      load({ limit: Math.min(Math.max(items?.length ?? 0, PAGE), 500) }, []),
      found && find(),
    ]);

  async function rename(id, title) {
    const given = await askedFor(
      t("rename", { title }),
      t("title"),
      title,
      LONGEST_TITLE,
      t("save"),
    );
    if (!given) return;
    const url = `${base}/${path("sessions", id, "title")}`;
    await request(url, { method: "PUT", json: { title: given } }).catch(showProblem);
    await refresh();
  }

  async function remove(id, title, date) {
    if (!(await confirmed(t("question", { title }), t("detail", { date }), t("agree")))) return;
    try {
      await request(`${base}/${path("sessions", id)}`, { method: "DELETE" });
    } catch (error) {
      return showProblem(error);
    }
    await refresh();
    announce(t("removed"));
    if (id === selected) location.replace(items.length ? linkTo(app.name, items[0].id) : "#/");
  }

  function row({ id, lastUpdateTime, excerpt }, { name, number }) {
    const [title, date] = [name + number, moment(lastUpdateTime)];
    const link = {
      href: linkTo(app.name, id),
      title,
      "aria-current": id === selected,
      "data-key": id,
    };
    const tool = (symbol, verb, action) =>
      iconButton(symbol, t(verb, { title }), action, { "data-key": `${verb} ${id}` });
    return h(
      "li",
      h(
        "a",
        link,
        h("p", h("span", name), number),
        excerpt && excerpt !== name && h("small.excerpt", excerpt),
        h("small", date),
      ),
      h(
        "div.tools",
        tool("pencil", "rename", () => rename(id, title)),
        tool("trash", "remove", () => remove(id, title, date)),
      ),
    );
  }

  function draw() {
    if (!items) return;
    const shown = found ?? items;
    const unlisted = shown.filter(({ id }) => !items.some((item) => item.id === id));
    const titles = titlesOf([...items, ...unlisted], app);
    const more = () => load({ limit: PAGE, cursor: next }, items);
    searchBox.hidden = !items.length && !found;
    redraw(
      rows,
      shown.map((item) => row(item, titles.get(item.id))),
      !shown.length && h("li.hint", t(found ? "unfound" : "none")),
      found?.length === MOST_FOUND && h("li.hint", t("tooMany", { count: MOST_FOUND })),
      !found && next && h("li", button(".plain", { "data-key": "more" }, more, t("more"))),
    );
  }

  function select(id) {
    selected = id;
    draw();
  }

  function oninput() {
    clearTimeout(typing);
    typing = setTimeout(async () => {
      await find();
      if (found) announce(t("found", { count: found.length }));
    }, TYPING_MS);
  }

  const naming = { "aria-label": t("search"), placeholder: t("search") };
  const searchBox = h("input", {
    type: "search",
    maxlength: 200,
    hidden: true,
    ...naming,
    oninput,
  });
  const fresh = { href: linkToNew(app.name), title: t("fresh"), "aria-label": t("fresh") };
  const header = h(
    "header",
    h("h2.eyebrow", t("heading")),
    h("a.button.round", fresh, icon("plus")),
  );
  return {
    app,
    node: h("section", header, searchBox, rows),
    refresh,
    select,
    latestId: () => items?.[0]?.id ?? null,
  };
}
