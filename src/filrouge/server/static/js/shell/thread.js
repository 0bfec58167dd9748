// The red thread. An entry is `{key, version, draw}`, and is drawn again only when its version
// changes, so what the user is typing or reading in the others is left alone. It may also have:
//
//   spoken    what a screen reader says when it arrives
//   minor     it gets a small knot, and is not scrolled to
//   reply     it may grow, and is followed only by a user who is at the end
//   captioned the entry before it stays in view
//   message   the step of the message that it shows, which its author may edit

import { personOf, stepFinder, stepsOf } from "../api/steps.js";
import { h } from "../lib/dom.js";
import { texts } from "../lib/language.js";
import { button } from "../lib/widgets.js";
import { plainEntry } from "./entries.js";
import { announce } from "./notices.js";
import { pendingEntry } from "./pending.js";
import { anotherAnswerEntry, unfinishedEntry, unsentEntry, withEditing } from "./redoing.js";

const NEAR_END_PX = 120;

const t = texts({
  name: ["Conversation", "Conversation"],
  earlier: ["Show what came before", "Voir ce qui précède"],
  working: ["Working…", "En cours…"],
});

export function thread(conversation, view, reveal, recalled) {
  const list = h("ol.thread");
  const node = h("div.scroller", { role: "region", "aria-label": t("name"), tabindex: 0 }, list);
  const rewrites = conversation.app.hasModel && view.chats !== false && view.rewrites !== false;
  let [drawn, latest, top] = [new Map(), null, null];

  function entries() {
    const earlier = () => button(".plain", () => conversation.loadEarlier(), t("earlier"));
    const working = () => h("p.working", h("span.unseen", t("working")), h("i"), h("i"), h("i"));
    const { events, pending, busy, hasEarlier, unsent } = conversation;
    const unfinished = unfinishedEntry(conversation, events);
    // What a person has answered can no longer be changed.
    const isOpen = rewrites && !conversation.state.handed_to;
    const settled = new Set(events.slice(0, events.findLastIndex(personOf) + 1).map(({ id }) => id));
    const mayEdit = (entry) => isOpen && !settled.has(entry.key);
    const told = (view.entries?.(events) ?? stepsOf(events).map(plainEntry))
      .filter(Boolean)
      .map((entry) => (entry.key === unfinished?.key ? unfinished : entry))
      .map((entry) => (mayEdit(entry) ? withEditing(conversation, entry) : entry));
    return [
      hasEarlier
        ? { key: "earlier", minor: true, draw: earlier }
        : { key: "intro", ...view.intro() },
      ...recalled.among(told, events),
      !told.includes(unfinished) && unfinished,
      mayEdit({ key: events.at(-1)?.id }) && anotherAnswerEntry(conversation, events),
      ...(view.waiting?.(pending) ?? pending).map((request) =>
        pendingEntry(conversation, request, view, reveal),
      ),
      busy > 0 && { key: "working", minor: true, draw: working },
      ...unsent.map((message) => unsentEntry(conversation, message)),
    ].filter(Boolean);
  }

  function itemFor(entry, isNews) {
    const version = JSON.stringify(entry.version ?? null);
    const known = drawn.get(entry.key);
    if (known?.version === version) return known;
    if (isNews && entry.spoken) announce(entry.spoken);
    const item = known?.item ?? h("li", { tabindex: -1 });
    item.className = entry.minor ? "minor" : "";
    item.replaceChildren(entry.draw());
    return { item, version };
  }

  function update() {
    list.classList.toggle("busy", conversation.busy > 0);
    const fromEnd = node.scrollHeight - node.scrollTop - node.clientHeight;
    const [wanted, hadFocus] = [entries(), list.contains(document.activeElement)];
    const oldest = [...drawn.keys()][1];
    const wentBack = drawn.has("earlier") && wanted.findIndex(({ key }) => key === oldest) > 1;
    const now = new Map(
      wanted.map((entry) => [entry.key, itemFor(entry, drawn.size > 0 && !wentBack)]),
    );
    for (const [key, { item }] of drawn) if (!now.has(key)) item.remove();
    let cursor = list.firstChild;
    for (const { item } of now.values()) {
      if (item === cursor) cursor = cursor.nextSibling;
      else list.insertBefore(item, cursor);
    }
    const grew = [...now].some(([key, each]) => key !== "working" && each !== drawn.get(key));
    const [last, before] = [wanted.findLast((entry) => !entry.minor) ?? wanted[0], latest];
    [drawn, latest] = [now, now.get(last.key).item];
    top = last.captioned ? latest.previousSibling : latest;
    const lostFocus = hadFocus && !list.contains(document.activeElement);
    if (wentBack) {
      node.scrollTop = node.scrollHeight - node.clientHeight - fromEnd;
      if (lostFocus) node.focus({ preventScroll: true });
    } else if (lostFocus) focusLatest();
    else if ((grew && fromEnd < NEAR_END_PX) || (latest !== before && !last.reply)) {
      follow(last.reply || latest === before);
    }
  }

  /** A tall entry is shown from its top, unless the user was already following its end. */
  function follow(toEnd) {
    if (top === list.firstChild) node.scrollTop = 0;
    else node.scrollTop = toEnd ? node.scrollHeight : top.offsetTop - 20;
  }

  function focusLatest() {
    const next =
      latest.querySelector("[data-next]") ?? latest.nextSibling?.querySelector("[data-next]");
    (next ?? latest).focus({ preventScroll: true });
    follow(false);
    next?.scrollIntoView({ block: "nearest" });
  }

  /** An event that has no entry of its own, such as a tool's result, has the one before it. */
  function pointAt(eventId) {
    const item = drawn.get(stepFinder([...drawn.keys()], conversation.events)(eventId))?.item;
    item?.classList.add("quoted");
    item?.focus({ preventScroll: true });
    item?.scrollIntoView({ block: "center" });
  }

  return { node, update, focusLatest, pointAt };
}
