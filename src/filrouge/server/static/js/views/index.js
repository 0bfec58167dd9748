// Which view an application gets. docs/write-an-application.md says what a view provides.

import { h } from "../lib/dom.js";
import { addIcon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { chatView } from "./chat.js";

const t = texts({ untitled: ["Conversation", "Conversation"] });

// By application: the default export of its index.js.
const loaded = new Map();

async function loadView({ name }) {
  const entry = new URL(`../apps/${name}/index.js`, import.meta.url);
  const { icon, style, view, admin, title, purpose, untitled, subjectName } = (await import(entry))
    .default;
  const words = texts({ title, purpose, untitled, adminTitle: admin?.title });
  if (style) {
    const link = h("link", { rel: "stylesheet", href: new URL(style, entry) });
    document.head.append(link);
    await new Promise((resolve) => (link.onload = link.onerror = resolve));
  }
  if (icon) addIcon(`app:${name}`, icon);
  const about = () => ({
    ...(icon && { symbol: `app:${name}` }),
    ...(title && { title: words("title") }),
    ...(purpose && { purpose: words("purpose") }),
    ...(untitled && { untitled: words("untitled") }),
    ...(admin && { adminTitle: words("adminTitle") }),
    ...(subjectName && { subjectName }),
  });
  about(); // malformed texts fail here, and not while the menu is drawn
  loaded.set(name, { view, about, adminScreen: admin?.screen });
}

/** Resolves to the names of those that failed. They get the plain view. */
export async function loadViews(apps) {
  const wanted = apps.filter((app) => app.hasView && !loaded.has(app.name));
  const failed = [];
  const report = (app) => (error) => {
    console.error(error);
    failed.push(app.name);
  };
  await Promise.all(wanted.map((app) => loadView(app).catch(report(app))));
  return failed;
}

export const viewOf = (app) => loaded.get(app.name)?.view ?? chatView;
export const adminScreenOf = (app) => loaded.get(app.name)?.adminScreen;

export const describe = ({ name, description }) => ({
  symbol: "chat",
  title: name,
  purpose: description,
  untitled: t("untitled"),
  subjectName: (subject) => subject,
  ...loaded.get(name)?.about(),
});

export const inMenuOrder = (apps) => apps.toSorted((a, b) => a.order - b.order);
