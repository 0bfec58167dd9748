// The portfolio: every supplier with its latest report, and what changed first.

import { button, filePicker, h, notice, redraw, request } from "../../kit.js";
import { path, pause } from "../../api/client.js";
import { lang } from "../../lib/language.js";
import { badge } from "../../lib/widgets.js";
import { linkTo } from "../../shell/routes.js";
import { importFile, openDialog } from "./documents.js";
import { BAND_TONES, t, toneOf } from "./texts.js";

const AT_ONCE = 2;
const PAGE = 100;
const WAITS = ["rate_limited", "queue_full"];
const MOST_WAITS = 5;

/** Each supplier is vetted in a conversation of its own, without waiting for a model. */
async function vet(conversation, { ask, session_id: sessionId }) {
  const { me, app, userPath } = conversation;
  await request(`${userPath}/${path("sessions", sessionId)}`, { json: {} }).catch((error) => {
    if (error.code !== "already_exists") throw error;
  });
  const json = {
    ...{ appName: app.name, userId: me.user, sessionId },
    newMessage: { role: "user", parts: [{ text: ask }] },
    stateDelta: { lang, demo: false, summarise: false },
  };
  // Not repeated on a lost answer: a second report would hide what the first found changed.
  await request("run", { json, once: true });
}

async function patiently(work) {
  for (let left = MOST_WAITS; ; left--) {
    try {
      return await work();
    } catch (error) {
      if (!left || !WAITS.includes(error.code)) throw error;
      await pause(Math.max(error.retryAfterMs, 1000));
    }
  }
}

export function openPortfolio(conversation) {
  const url = `${conversation.userPath}/portfolio`;
  const [status, list] = [h("div.stack", { "aria-live": "polite" }), h("div.stack")];
  const failed = (error) => redraw(status, notice("bad", error.message || t("unreachable")));
  let [holdings, shown] = [[], PAGE];

  function card(holding) {
    const { name, siren, rank, date, score, band, direction, dossier, problem, key } = holding;
    const session = problem && holding.ask ? holding.session_id : dossier;
    const link = { href: linkTo("diligence", session), onclick: () => dialog.close() };
    const stop = () => request(url, { method: "DELETE", query: { key } }).then(load, failed);
    const lines = (tag, texts) => texts.map((text) => h(tag, text));
    const headline = holding.flags.slice(0, 1);
    return h(
      "li",
      h(
        "header",
        h("div", h("b", rank && `${rank}. `, session ? h("a", link, name) : name)),
        direction && direction !== "same" && badge(toneOf(direction), t(direction)),
        band && badge(BAND_TONES[band], `${t(band)} · ${score}`),
        !band && badge("warn", t(problem ? "notAssessed" : "neverVetted")),
      ),
      h("small", [siren, date && t("reportOf", { date })].filter(Boolean).join(" · ")),
      lines("p", holding.changes.length ? holding.changes : headline),
      lines("p.doubt", [problem, ...holding.gaps, ...holding.warnings].filter(Boolean)),
      button(".plain", { "aria-label": `${t("remove")} ${name}` }, stop, t("remove")),
    );
  }

  function draw() {
    const hasChanged = ({ direction }) => direction && direction !== "same";
    const visible = holdings.slice(0, shown);
    const group = (title, members) =>
      members.length > 0 &&
      h("section", { "aria-label": title }, h("h3", title), h("ul.holdings", members.map(card)));
    const more = () => ((shown += PAGE), draw());
    redraw(
      list,
      !holdings.length && h("p.hint", t("emptyPortfolio")),
      group(t("whatChanged"), visible.filter(hasChanged)),
      group(
        t(holdings.some(hasChanged) ? "theOthers" : "byRisk"),
        visible.filter((each) => !hasChanged(each)),
      ),
      holdings.length > shown && button("", more, t("more", { count: holdings.length - shown })),
    );
    vetAll.disabled = !holdings.some(({ ask }) => ask);
  }

  async function load() {
    holdings = await request(url, { query: { lang } }).catch((error) => (failed(error), holdings));
    draw();
  }

  /** The oldest reports first, so that a round that was cut short is best continued by another. */
  async function vetEveryone() {
    const waiting = holdings.filter(({ ask }) => ask);
    waiting.sort((a, b) => (a.date ?? "").localeCompare(b.date ?? ""));
    const [total, failures] = [waiting.length, []];
    let done = 0;
    const tell = (key) => redraw(status, h("p", t(key, { done, total })), failures);
    const work = async () => {
      while (dialog.open && waiting.length) {
        const holding = waiting.shift();
        await patiently(() => vet(conversation, holding)).then(
          () => (done += 1),
          (error) =>
            failures.push(notice("bad", `${holding.name} · ${error.message || t("unreachable")}`)),
        );
        tell("vetting");
      }
    };
    tell("vetting");
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    await load();
    tell("vetted");
    conversation.listener.acted();
  }

  async function add(file) {
    const added = await importFile(conversation, file, "suppliers");
    if (added) await load();
    return added;
  }

  const vetAll = button(".primary", { disabled: true }, vetEveryone, t("vetAll"));
  const body = h("div.stack", status, list, filePicker(t("importList"), t("listHint"), add));
  const dialog = openDialog(t("portfolio"), t("portfolioLead"), body, vetAll);
  return load();
}
