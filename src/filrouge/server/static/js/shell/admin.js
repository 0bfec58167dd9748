// An application's screen for admins. Hiding it is a courtesy: its routes are what refuse others.

import { path, request } from "../api/client.js";
import { h, randomId } from "../lib/dom.js";
import { adminScreenOf, describe } from "../views/index.js";
import { previewFile } from "../views/preview.js";
import { menuButton } from "./drawers.js";
import { clearProblem, showProblem } from "./notices.js";

export const offersAdmin = (me, app) => me.admin && Boolean(adminScreenOf(app));

/** An upload needs a conversation. This one lasts as long as the upload. */
async function importFile(me, app, file, given) {
  const passing = path("apps", app.name, "users", me.user, "sessions", randomId());
  clearProblem();
  const { options, refusal } = await previewFile({ me, path: passing }, file, given);
  if (refusal) showProblem({ code: "invalid_input", message: refusal });
  if (!options) return undefined;
  try {
    await request(passing, { json: {} });
    const query = { ...options, name: file.name };
    return (await request(`${passing}/uploads`, { file, query })).profile ?? {};
  } catch (error) {
    showProblem(error);
  } finally {
    await request(passing, { method: "DELETE" }).catch(() => {});
  }
}

export function adminPage(me, app) {
  const { title, adminTitle } = describe(app);
  document.title = `${adminTitle} · ${title} · filrouge`;
  const screen = adminScreenOf(app)({
    user: me.user,
    path: path("apps", app.name),
    importFile: (file, given) => importFile(me, app, file, given),
  });
  const header = h("header.top", menuButton(), h("h1", { tabindex: -1 }, adminTitle), h("p", title));
  return {
    node: h("main", header, h("div.admin", screen.node)),
    close: () => screen.close?.(),
  };
}
