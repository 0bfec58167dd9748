// What each reply recalled, with links to where it was said; and keeping a conversation out.

import { Recollections } from "../api/recall.js";
import { stepFinder } from "../api/steps.js";
import { h, redraw, whenChanged } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { texts } from "../lib/language.js";
import { badge, notice } from "../lib/widgets.js";
import { showProblem } from "./notices.js";
import { linkToEvent } from "./routes.js";

const t = texts({
  recalled: ["Recalled {count|passage|passages}", "{count|passage rappelé|passages rappelés}"],
  nothing: ["Recalled nothing", "Aucun passage rappelé"],
  wordsAlone: ["by words alone", "par les mots seuls"],
  you: ["You", "Vous"],
  here: ["in this conversation", "dans cette conversation"],
  elsewhere: ["in another conversation", "dans une autre conversation"],
  note: ["a note", "une note"],
  gone: [
    "{count|passage has|passages have} since been deleted.",
    "{count|passage a été supprimé|passages ont été supprimés} depuis.",
  ],
  keepOut: ["Keep this conversation out of memory", "Tenir cette conversation hors de la mémoire"],
  keepOutHint: [
    "Your other conversations will not quote it. What is listed under “About you” stays shared.",
    "Vos autres conversations ne la citeront pas. Ce qui figure sous « Sur vous » reste partagé.",
  ],
});

function passageItem({ author, timestamp, text, sessionId, eventId }, { app, id }) {
  const href = sessionId && linkToEvent(app.name, sessionId, eventId);
  const place = href ? h("a", { href }, t(sessionId === id ? "here" : "elsewhere")) : t("note");
  const who = h("strong", author === "user" ? t("you") : author);
  return h("li", h("small", who, " · ", moment(timestamp), " · ", place), h("blockquote", text));
}

/** The passages are read each time it opens, since their sources may have been deleted. */
function recalledBy(turn, memory, conversation) {
  const [count, body] = [turn.quotations, h("div")];
  const title = t(count ? "recalled" : "nothing", { count });
  const summary = h("summary", title, turn.warning && badge("warn", t("wordsAlone")));
  const node = h("details.recalled", { ontoggle: load }, summary, body);

  async function load() {
    if (!node.open) return;
    try {
      const passages = await memory.passagesOf(turn);
      const items = passages.map((passage) => passageItem(passage, conversation));
      redraw(
        body,
        turn.warning && notice("warn", h("p", { lang: "en" }, turn.warning)),
        h("ol", items),
        count > items.length && h("p.hint", t("gone", { count: count - items.length })),
      );
    } catch (error) {
      showProblem(error, load);
    }
  }

  return node;
}

function keepOutControl(memory) {
  let choices = 0;
  const onchange = async () => {
    choices += 1;
    await memory.keepOut(box.checked);
    choices -= 1;
    update();
  };
  const box = h("input", { type: "checkbox", onchange });
  const update = () => choices || (box.checked = memory.keptOut);
  const node = h("div.keep-out", h("label", box, t("keepOut")), h("p.hint", t("keepOutHint")));
  return { node, update };
}

export function recall(conversation) {
  const memory = new Recollections(conversation);
  const control = keepOutControl(memory);

  /** A turn's record is written when it ends. A failed reading is tried again at the next change. */
  const readOnChange = whenChanged(async () => {
    const shown = new Set(conversation.events.map((event) => event.id));
    await memory.read(shown).then(
      () => conversation.redraw(),
      () => {},
    );
  });

  function update() {
    const { exists, busy, running, events, app, syncs } = conversation;
    const mayRecall = app.hasModel || memory.crosses;
    if (exists && mayRecall && !busy && !running) readOnChange(events[0]?.id, syncs);
    control.update();
  }

  /** The thread's entries, and after the last of each turn that recalled, one that says so. */
  function among(entries, events) {
    if (!memory.turns.size) return entries;
    const keys = entries.map(({ key }) => key);
    const keyAt = stepFinder(keys, events);
    const after = new Map([...memory.turns].map(([eventId, turn]) => [keyAt(eventId), turn]));
    return entries.flatMap((entry) => {
      const turn = after.get(entry.key);
      if (!turn) return entry;
      const draw = () => recalledBy(turn, memory, conversation);
      return [entry, { key: `recalled:${turn.position}`, version: turn, minor: true, draw }];
    });
  }

  return { control: memory.crosses && control.node, update, among };
}
