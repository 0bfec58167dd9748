// The staff's screen. Each section is `{node, poll}`, and is built anew when it is chosen.

import { button, download, h, redraw, request, showProblem } from "../../../kit.js";
import { lang } from "../../../lib/language.js";
import { inTab } from "../../../lib/stored.js";
import { clearProblem } from "../../../shell/notices.js";
import { catalogueSection } from "./catalogue.js";
import { ordersSection } from "./orders.js";
import { pagesSection } from "./pages.js";
import { t } from "./texts.js";
import { ticketsSection } from "./tickets.js";

const POLL_MS = 2500;
const SECTIONS = {
  tickets: ticketsSection,
  orders: ordersSection,
  catalogue: catalogueSection,
  pages: pagesSection,
};

export function staffScreen({ user, path, importFile }) {
  const worded = (options) => ({ ...options, query: { ...options?.query, lang } });
  const read = (route, options) => request(`${path}/staff/${route}`, worded(options));
  const office = {
    user,
    importFile,
    read,
    download: (route, options) => download(`${path}/staff/${route}`, worded(options)),
    /** Resolves to the answer, or to nothing once the refusal is shown. */
    async change(route, options) {
      clearProblem();
      try {
        return (await read(route, options)) ?? {};
      } catch (error) {
        showProblem(error);
      }
    },
  };
  const [names, body] = [Object.keys(SECTIONS), h("div")];
  const tabs = names.map((name) => button(".tab", () => show(name), t(name)));
  let section;

  function show(name) {
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", names[index] === name));
    inTab.set("shop section", name);
    section = SECTIONS[name](office);
    redraw(body, section.node);
  }

  show(names.find((name) => name === inTab.get("shop section")) ?? names[0]);
  const timer = setInterval(() => document.hidden || section.poll?.(), POLL_MS);
  const switcher = h("div.tabs", { role: "group", "aria-label": t("sections") }, tabs);
  return { node: h("div.office", switcher, body), close: () => clearInterval(timer) };
}
