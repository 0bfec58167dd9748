// The panel of one theme: level, totals, chart, and what is to review.

import {
  button,
  form,
  h,
  redraw,
  request,
  showProblem,
  unlessRefused,
  whenChanged,
} from "../../kit.js";
import { lang } from "../../lib/language.js";
import { badge, options } from "../../lib/widgets.js";
import { levelChart } from "./chart.js";
import { t, themeName } from "./texts.js";

const NOTIONS_SHOWN = 8;

export function progressPanel(conversation, ask) {
  const [picker, totals, review, lowering] = [h("div"), h("div.stack"), h("div.stack"), h("div")];
  // The theme that the picker shows. It follows the lesson's whenever that changes.
  let picked = null;
  const follow = whenChanged(() => (picked = null));

  const showThemes = whenChanged((themes, shown) => {
    const names = [...new Set([...themes, shown])];
    const onchange = () => {
      picked = select.value;
      conversation.redraw();
    };
    const select = h(
      "select",
      { "aria-label": t("theme"), "data-key": "theme", onchange },
      options(names.map((theme) => [theme, themeName(theme)])),
    );
    select.value = shown;
    const study = form(".inline", () => ask(select.value), select, h("button", t("study")));
    redraw(picker, themes.length > 0 && study);
  });

  const showTotals = whenChanged((progress) => {
    if (!progress) return redraw(totals, h("p.hint", t("noProgress")));
    const stat = (name, value) => h(`div.${name}`, h("dt", t(name)), h("dd", value));
    const level = stat(progress.placed ? "levelLabel" : "levelGuess", [
      progress.level,
      h("small", "/5"),
    ]);
    redraw(
      totals,
      h("dl.stats", level, stat("rightLabel", progress.right), stat("wrongLabel", progress.wrong)),
      progress.recent?.length > 0 && levelChart(progress.recent),
    );
  });

  function notionRow({ whole, due, is_due: isDue }) {
    const date = new Date(due).toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" });
    const summary = h("summary", h("span", whole), isDue && badge("warn", t("due")));
    return h("li", h("details", summary, h("p.hint", t("dueOn", { date }))));
  }

  let showsAll = false;
  const drawReviews = whenChanged((notions, all) => {
    const showAll = () => drawReviews(notions, (showsAll = true));
    const shown = all ? notions : notions.slice(0, NOTIONS_SHOWN);
    redraw(
      review,
      notions.length > 0 && [h("h3.eyebrow", t("toReview")), h("ul.notions", shown.map(notionRow))],
      shown.length < notions.length &&
        button(".plain", showAll, t("more", { count: notions.length })),
    );
  });

  let [loads, looks, listed] = [0, 0, null];
  const showReviews = whenChanged(async (theme, stored) => {
    const mine = ++loads;
    const hasAny = Object.keys(stored ?? {}).length > 0;
    if (theme !== listed || !hasAny) drawReviews([], false);
    listed = theme;
    if (!hasAny) return;
    const reading = request(`${conversation.userPath}/reviews`, { query: { theme, lang } });
    const notions = await reading.catch((error) => void (mine === loads && showProblem(error)));
    if (mine === loads) drawReviews(notions ?? [], showsAll);
  });

  const showLowering = whenChanged((theme, easier) => {
    async function lower() {
      const result = await conversation.call("set_level", { theme, level: easier.level });
      if (unlessRefused(result)) await ask(theme);
    }
    redraw(lowering, easier && button(".plain", { "data-key": "easier" }, lower, t(easier.label)));
  });

  function easierThan(progress) {
    if (!progress?.placed) return { label: "beginner", level: 1 };
    return progress.level > 1 && { label: "easier", level: progress.level - 1 };
  }

  function update(themes) {
    const [all, studied] = [conversation.state["user:progress"] ?? {}, conversation.state.theme];
    const when = (name) => all[name].last_answer ?? "";
    const [latest] = Object.keys(all).sort((a, b) => when(b).localeCompare(when(a)));
    follow(studied);
    const theme = picked ?? studied ?? latest ?? "python";
    const progress = Object.hasOwn(all, theme) ? all[theme] : null;
    showThemes(
      themes.map((each) => each.theme),
      theme,
    );
    showTotals(progress);
    showReviews(theme, progress?.review, looks);
    showLowering(theme, theme === studied && easierThan(progress));
  }

  const parts = [h("h2", t("progress")), picker, totals, review, lowering];
  return {
    node: h("section.progress", { "aria-label": t("progress") }, parts),
    update,
    /** Reviews fall due as time passes. */
    refresh: () => (looks += 1),
  };
}
