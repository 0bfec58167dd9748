// The trainer's screen: the learners, the questions, and imports.

import {
  button,
  field,
  filePicker,
  h,
  notice,
  redraw,
  request,
  showProblem,
} from "../../../kit.js";
import { options } from "../../../lib/widgets.js";
import { themeName } from "../texts.js";
import { learnersSection } from "./learners.js";
import { questionsSection } from "./questions.js";
import { t } from "./texts.js";

export function trainerScreen({ path, user, importFile }) {
  const [top, body] = [h("section"), h("section")];
  const sections = { learners: learnersSection, questions: questionsSection, import: importSection };
  const desk = {
    path: `${path}/trainer`,
    owner: `${path}/users/${encodeURIComponent(user)}`,
    themes: [],
    theme: "",
    open,
    loadThemes,
  };
  let current = "learners";

  function open(name, wishes = {}) {
    [current, desk.theme] = [name, wishes.theme ?? desk.theme];
    drawTop();
    redraw(body, sections[name](desk, wishes));
  }

  function drawTop() {
    const tab = (name) =>
      button("", { "aria-pressed": name === current, "data-key": name }, () => open(name), t(name));
    const pairs = desk.themes.map(({ theme }) => [theme, themeName(theme)]);
    const onchange = () => open(current, { theme: select.value });
    const select = h("select", { "data-key": "theme", onchange }, options([["", t("allThemes")], ...pairs]));
    select.value = desk.theme;
    const tabs = h("div.actions", { role: "group", "aria-label": t("sections") }, Object.keys(sections).map(tab));
    redraw(top, h("div.fields", tabs, current !== "import" && field(t("theme"), select)));
  }

  async function loadThemes() {
    try {
      desk.themes = await request(`${desk.path}/themes`);
      drawTop();
    } catch (error) {
      showProblem(error, loadThemes);
    }
  }

  function importSection() {
    const results = h("div.stack", { role: "status" });
    async function receive(file) {
      const result = await importFile(file);
      if (!result) return false;
      await loadThemes();
      const told = t("imported", { ...result, name: file.name, theme: themeName(result.theme) });
      const browse = button(".plain", () => open("questions", { theme: result.theme }), t("browse"));
      results.append(notice(result.skipped ? "warn" : "good", h("p", told), browse));
      return true;
    }
    return [filePicker(t("pick"), t("formats"), receive), h("p.hint", t("previewFirst")), results];
  }

  open(current);
  loadThemes();
  return { node: h("div.trainer", top, body) };
}
