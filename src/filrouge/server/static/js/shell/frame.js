// The signed-in page: the sidebar, and whatever the address names.

import { h, redraw } from "../lib/dom.js";
import { texts } from "../lib/language.js";
import { button } from "../lib/widgets.js";
import { inMenuOrder } from "../views/index.js";
import { adminPage, offersAdmin } from "./admin.js";
import { conversationList } from "./conversation-list.js";
import { closeDrawer } from "./drawers.js";
import { home } from "./home.js";
import { clearProblem } from "./notices.js";
import { currentRoute, linkTo, showAddress } from "./routes.js";
import { sidebar } from "./sidebar.js";
import { workspace } from "./workspace.js";

const t = texts({ skip: ["Skip to the content", "Aller au contenu"] });

export function frame(me, actions) {
  const apps = inMenuOrder(me.apps);
  const side = sidebar(me, apps, actions);
  const stage = h("div.stage");
  const focusTitle = () => stage.querySelector("h1")?.focus();
  let [list, shown, visits] = [null, null, 0];

  function close() {
    visits += 1;
    shown?.close?.();
    closeDrawer();
  }

  async function navigate(moveFocus = true) {
    close();
    clearProblem();
    const [visit, route] = [visits, currentRoute()];
    const app = apps.find((each) => each.name === route.appName);
    if (list?.app !== app) list = app && conversationList(me, app);
    const isAdmin = Boolean(app && route.admin && offersAdmin(me, app));
    side.show(app, isAdmin ? null : list?.node, isAdmin);
    if (isAdmin) shown = adminPage(me, app);
    else if (app) {
      const wantsLatest = !route.id && !route.fresh;
      const loaded = list.refresh();
      if (wantsLatest) await loaded;
      if (visit !== visits) return;
      const id = wantsLatest ? list.latestId() : route.id;
      if (id) showAddress(linkTo(app.name, id));
      list.select(id);
      shown = workspace(me, app, id, list, route.at);
    } else shown = home(me, apps);
    redraw(stage, shown.node);
    if (moveFocus) focusTitle();
  }

  navigate(false);
  return {
    node: h("div.frame", button(".skip", focusTitle, t("skip")), side.node, stage),
    navigate,
    close,
  };
}
