// An application's screen for admins. Hiding it is a courtesy: its routes are what refuse others.

import { path } from "../api/client.js";
import { h } from "../lib/dom.js";
import { adminScreenOf, describe } from "../views/index.js";
import { menuButton } from "./drawers.js";

export const offersAdmin = (me, app) => me.admin && Boolean(adminScreenOf(app));

export function adminPage(me, app) {
  const { title, adminTitle } = describe(app);
  document.title = `${adminTitle} · ${title} · filrouge`;
  const screen = adminScreenOf(app)({ user: me.user, path: path("apps", app.name) });
  const header = h("header.top", menuButton(), h("h1", { tabindex: -1 }, adminTitle), h("p", title));
  return {
    node: h("main", header, h("div.admin", screen.node)),
    close: () => screen.close?.(),
  };
}
