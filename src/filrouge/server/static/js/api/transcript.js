// A conversation's events: those that are stored, a page at a time, and those that stream in.

import { request } from "./client.js";
import { textOf } from "./steps.js";

const LATEST = 30;

export class Transcript {
  stored = [];
  streamed = [];
  /** The id of the first stored event that a request under way is about to replace. */
  replacedFrom = null;
  #earlier = null;

  constructor(path) {
    this.url = `${path}/events`;
  }

  get hasEarlier() {
    return this.#earlier !== null;
  }

  /** `sending` goes between what is stored and what streams. */
  with(sending) {
    const known = new Set(this.stored.map((event) => event.id));
    const end = this.stored.findIndex((event) => event.id === this.replacedFrom);
    const kept = end < 0 ? this.stored : this.stored.slice(0, end);
    return [...kept, ...sending, ...this.streamed.filter((event) => !known.has(event.id))];
  }

  #placeOf = (page) => this.stored.findIndex((event) => event.id === page.events[0]?.id);

  /** Resolves to a page for `merge`: a short one, if that reaches what is known. */
  async readLatest(options) {
    const short =
      this.stored.length > LATEST &&
      (await request(this.url, { ...options, query: { limit: LATEST } }));
    return short && this.#placeOf(short) >= 0 ? short : request(this.url, options);
  }

  merge(page) {
    const overlap = this.#placeOf(page);
    if (overlap < 0) this.#earlier = page.next;
    this.stored = [...this.stored.slice(0, Math.max(overlap, 0)), ...page.events];
  }

  async loadEarlier() {
    const page = await request(this.url, { query: { before: this.#earlier } });
    [this.stored, this.#earlier] = [[...page.events, ...this.stored], page.next];
  }

  /** An author's partial texts add up, until the whole one replaces them. */
  receive(event) {
    const events = this.streamed;
    const draft = events.find((each) => each.partial && each.author === event.author);
    if (!event.partial) {
      this.streamed = [...events.filter((each) => each !== draft || !event.content), event];
      return;
    }
    const text = (draft ? textOf(draft) : "") + textOf(event);
    const longer = { ...(draft ?? event), content: { parts: [{ text }] } };
    this.streamed = draft
      ? events.map((each) => (each === draft ? longer : each))
      : [...events, longer];
  }

  /** The state as the streamed events leave it. */
  applyTo(state) {
    const changed = { ...state };
    for (const event of this.streamed) {
      Object.assign(changed, event.actions?.stateDelta);
      for (const key of event.customMetadata?.filrouge?.deleted ?? []) delete changed[key];
    }
    return changed;
  }

  /** A stream has ended. Its whole events are stored; its drafts may not be. */
  keepWhatIsWhole() {
    this.replacedFrom = null;
    this.stored = this.with([]).filter((event) => !event.partial);
    this.streamed = [];
  }
}
