// The panel of the current theme: level, totals, chart, and what is to review.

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
import { answersIn, levelChart } from "./chart.js";
import { t, themeName } from "./texts.js";

const WRITES_READ = 30;
const NOTIONS_SHOWN = 8;

export function progressPanel(conversation, ask) {
  const [picker, totals, chart, review] = [h("div"), h("div"), h("div"), h("div.stack")];

  const showThemes = whenChanged((themes, current) => {
    const pairs = themes.map(({ theme }) => [theme, themeName(theme)]);
    const select = h("select", { "aria-label": t("theme"), "data-key": "theme" }, options(pairs));
    select.value = current;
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
    );
  });

  let loads = 0;
  const showChart = whenChanged(async (theme, progress) => {
    const mine = ++loads;
    const writes =
      progress &&
      conversation.exists &&
      (await conversation.keyHistory("user:progress", WRITES_READ).catch(showProblem));
    const answers = writes ? answersIn(writes, theme, writes.length < WRITES_READ) : [];
    if (mine === loads) redraw(chart, answers.length > 0 && levelChart(answers));
  });

  const showReview = whenChanged((theme, notions, easier) => {
    const lower = async () =>
      unlessRefused(await conversation.call("set_level", { theme, level: easier.level }));
    const count = notions.length - NOTIONS_SHOWN;
    const shown = notions
      .slice(0, NOTIONS_SHOWN)
      .map((notion) => h("li", badge("neutral", notion)));
    redraw(
      review,
      notions.length > 0 && [
        h("h3.eyebrow", t("toReview")),
        h("ul.notions", shown, count > 0 && h("li.hint", t("more", { count }))),
      ],
      easier && button(".plain", { "data-key": "easier" }, lower, t(easier.label)),
    );
  });

  // State names the notions in English.
  let translated = {};
  const translate = whenChanged(async (notions) => {
    if (!notions.length) return;
    const reading = request(`${conversation.userPath}/to-review`, { query: { lang } });
    translated = await reading.catch(() => ({}));
    conversation.redraw();
  });

  function easierThan(progress) {
    if (!progress?.placed) return { label: "beginner", level: 1 };
    return progress.level > 1 && { label: "easier", level: progress.level - 1 };
  }

  function update(themes) {
    const all = conversation.state["user:progress"] ?? {};
    const theme = conversation.state.theme ?? Object.keys(all)[0] ?? "python";
    const progress = Object.hasOwn(all, theme) ? all[theme] : null;
    let notions = Object.keys(progress?.review ?? {});
    if (lang !== "en") {
      translate(notions, theme);
      if (notions.length && Object.hasOwn(translated, theme)) notions = translated[theme];
    }
    showThemes(themes, theme);
    showTotals(progress);
    showChart(theme, progress);
    showReview(theme, notions, conversation.state.theme && easierThan(progress));
  }

  const parts = [h("h2", t("progress")), picker, totals, chart, review];
  return { node: h("section.progress", { "aria-label": t("progress") }, parts), update };
}
