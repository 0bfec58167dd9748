import { h, redraw } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { iconButton } from "../lib/widgets.js";
import { describe } from "../views/index.js";
import { offersAdmin } from "./admin.js";
import { closeDrawer, closer } from "./drawers.js";
import { preferences } from "./preferences.js";
import { linkTo, linkToAdmin } from "./routes.js";

const t = texts({
  navigation: ["Applications and conversations", "Applications et conversations"],
  leave: ["Sign out", "Se déconnecter"],
  proxy: ["Signed in by your organisation", "Connexion par votre organisation"],
});

export function sidebar(me, apps, actions) {
  const links = apps.map((app) => {
    const { symbol, title } = describe(app);
    return h("a", { href: linkTo(app.name) }, icon(symbol), h("span", title));
  });
  const adminLinks = apps.map((app) =>
    offersAdmin(me, app)
      ? h("a.for-admins", { href: linkToAdmin(app.name) }, h("span", describe(app).adminTitle))
      : null,
  );
  const conversations = h("div.conversations");
  const node = h(
    "nav.sidebar",
    {
      "aria-label": t("navigation"),
      onclick: (event) => event.target.closest("a") && closeDrawer(),
    },
    h(
      "header",
      h("a.brand", { href: "#/" }, icon("memory"), h("span", "fil", h("em", "rouge"))),
      closer(),
    ),
    h(
      "ul.apps",
      links.map((link, index) => h("li", link, adminLinks[index])),
    ),
    conversations,
    h(
      "footer",
      h("span.user", { title: me.hasToken ? me.user : t("proxy") }, me.user),
      preferences(() => actions.redraw()),
      me.hasToken && iconButton("leave", t("leave"), () => actions.leave()),
    ),
  );

  function show(current, list, isAdmin) {
    apps.forEach((app, index) => {
      links[index].setAttribute("aria-current", app === current && !isAdmin);
      adminLinks[index]?.setAttribute("aria-current", app === current && isAdmin);
    });
    if (conversations.firstChild !== list) redraw(conversations, list);
  }

  return { node, show };
}
