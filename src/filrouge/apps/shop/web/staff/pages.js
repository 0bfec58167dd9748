import { button, field, filePicker, form, h, redraw, showProblem } from "../../../kit.js";
import { confirmed } from "../../../lib/widgets.js";
import { t } from "./texts.js";

export function pagesSection(office) {
  const list = h("ul.office-list");
  let names = [];

  /** With no page, it is the form for a new one. */
  function editor(page) {
    const name = h("input", { required: true, maxlength: 100, value: page?.name });
    const text = h("textarea", { required: true, maxlength: 50000, rows: 8 }, page?.text);
    const told = h("output.hint");

    async function save() {
      const json = { name: name.value.trim(), text: text.value };
      const isTaken = !page && names.includes(json.name.toLowerCase());
      if (isTaken && !(await confirmed(t("replaceQuestion", json), t("final"), t("replace")))) return;
      if (!(await office.change("pages", { method: "PUT", json }))) return;
      if (page) told.textContent = t("saved");
      else await load();
    }

    async function remove() {
      if (!(await confirmed(t("removeQuestion", page), t("final"), t("remove")))) return;
      await office.change("pages", { method: "DELETE", query: { name: page.name } });
      await load();
    }

    const actions = [h("button.primary", t("save")), page && button("", remove, t("remove")), told];
    const fields = [!page && field(t("pageName"), name), field(t("pageText"), text)];
    const body = form(".stack", save, fields, h("div.actions", actions));
    return h("li", h("details.card", h("summary", page?.name ?? t("newPage")), body));
  }

  function show({ pages }) {
    names = pages.map(({ name }) => name.toLowerCase());
    redraw(list, pages.map(editor), editor(null));
  }

  async function receive(file) {
    const saved = await office.importFile(file, { kind: "page" });
    await load();
    return saved;
  }

  const load = () => office.read("pages").then(show, showProblem);
  load();
  const picker = filePicker(t("pageFiles"), t("pageHint"), receive);
  return { node: h("div.stack", h("p", t("pagesLead")), picker, list) };
}
