// One open conversation: its thread, the controls under it, and the column beside it.

import { pause } from "../api/client.js";
import { Conversation } from "../api/conversation.js";
import { personOf } from "../api/steps.js";
import { h, redraw } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { button } from "../lib/widgets.js";
import { describe, viewOf } from "../views/index.js";
import { dock } from "./dock.js";
import { closeDrawer, closer, menuButton, openDrawer } from "./drawers.js";
import { memoryPanel } from "./memory.js";
import { clearProblem, showProblem } from "./notices.js";
import { recall } from "./recall.js";
import { linkTo, linkToNew, showAddress } from "./routes.js";
import { thread } from "./thread.js";

const WAKINGS = ["focus", "online"];
const WATCH_MS = 2500;

const t = texts({
  memory: ["Memory", "Mémoire"],
  aside: ["Details and memory", "Détails et mémoire"],
  gone: [
    "This conversation no longer exists, or it is not yours.",
    "Cette conversation n’existe plus, ou n’est pas la vôtre.",
  ],
  carried: [
    "Your unsent message will wait in the new one.",
    "Votre message non envoyé vous attendra dans la nouvelle.",
  ],
  stop: ["Stop", "Arrêter"],
  fresh: ["Start a new one", "En commencer une autre"],
});

/** It stays in view over the end of the thread, wherever that is scrolled to. */
function stopButton(conversation) {
  const stop = button("", () => conversation.stop(), icon("stop"), t("stop"));
  const node = h("div.stop", { hidden: true }, stop);
  return { node, update: () => (node.hidden = !conversation.canStop) };
}

/** `at` is the id of an event to open it on. */
export function workspace(me, app, id, list, at) {
  const { symbol, title, purpose } = describe(app);
  document.title = `${title} · filrouge`;
  const header = h("header.top", menuButton(), h("h1", { tabindex: -1 }, title), h("p", purpose));
  const main = h("main", header);
  const aside = h("aside.aside", { "aria-label": t("aside") });
  let [parts, closed, frameAsked] = [[], false, false];

  function update() {
    frameAsked = false;
    if (!closed) for (const part of parts) part.update?.();
  }

  const conversation = new Conversation(me, app, id, {
    changed() {
      if (!frameAsked) requestAnimationFrame(update);
      frameAsked = true;
    },
    created() {
      list.refresh();
      if (closed) return;
      showAddress(linkTo(app.name, conversation.id));
      list.select(conversation.id);
    },
    acted() {
      list.refresh();
      if (!closed) clearProblem();
    },
    gone: showGone,
    failed: (error, retry) => showProblem(error, retry),
  });

  function build() {
    /** Take the user to the newest thing on the thread. */
    const reveal = () => {
      if (closed) return;
      closeDrawer();
      update();
      line.focusLatest();
    };
    const view = viewOf(app)(conversation, reveal);
    const recalled = recall(conversation);
    const line = thread(conversation, view, reveal, recalled);
    const memory = memoryPanel(conversation);
    if (recalled.control) memory.node.append(recalled.control);
    const controls = dock(conversation, view);
    const opening = [icon(view.panel ? symbol : "memory"), view.panelName ?? t("memory")];
    header.append(button(".opener", () => openDrawer(aside), opening));
    const stop = stopButton(conversation);
    main.append(line.node, stop.node, controls.node);
    redraw(aside, closer(), view.panel, memory.node);
    parts = [view, controls, line, stop, memory, recalled];
    update();
    if (at) line.pointAt(at);
    view.start?.();
    watch(view);
  }

  /** A person may write at any time, through any server. */
  async function watch(view) {
    while (!closed) {
      await pause(WATCH_MS);
      const { state, events } = conversation;
      const isExpected = state.handed_to || events.some(personOf) || view.awaitsPerson?.();
      if (isExpected && !closed && !document.hidden) await conversation.refresh();
    }
  }

  function showGone() {
    const carries = conversation.handOverUnsent();
    list.refresh();
    if (closed) return;
    close();
    clearProblem();
    closeDrawer();
    const fresh = h("a.button.primary", { href: linkToNew(app.name) }, t("fresh"));
    header.querySelector(".opener")?.remove();
    aside.replaceChildren();
    const words = [h("p", { role: "alert" }, t("gone")), carries && h("p.hint", t("carried"))];
    redraw(main, header, h("div.gone", words, fresh));
  }

  async function open() {
    try {
      await conversation.open();
      if (at) await conversation.loadBackTo(at);
    } catch (error) {
      if (closed) return;
      return error.code === "not_found" ? showGone() : showProblem(error, open);
    }
    if (!closed) build();
  }

  function catchUp() {
    conversation.refresh();
    list.refresh();
  }

  for (const name of WAKINGS) addEventListener(name, catchUp);
  open();

  function close() {
    closed = true;
    conversation.close();
    for (const name of WAKINGS) removeEventListener(name, catchUp);
  }

  return { node: [main, aside], close };
}
