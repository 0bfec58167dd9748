// What one conversation's turns have recalled, and whether its user keeps it out of memory.

import { request } from "./client.js";

const TURNS_A_PAGE = 100;

export class Recollections {
  /** Whether the user's other conversations can recall this one, unless it is `keptOut`. */
  crosses;
  keptOut = false;
  /** By the id of a turn's last event: `{position, quotations, warning}`. */
  turns = new Map();
  #conversation;

  constructor(conversation) {
    this.#conversation = conversation;
    this.crosses = conversation.app.crossesConversations;
  }

  get #url() {
    return `${this.#conversation.path}/memory`;
  }

  /** Reads back as far as the events whose ids are `shown`. */
  async read(shown) {
    for (let before; ;) {
      const query = { before, limit: TURNS_A_PAGE };
      const { keptOut, turns } = await request(this.#url, { query, once: true });
      this.keptOut = keptOut;
      for (const turn of turns) this.turns.set(turn.eventId, turn);
      const last = turns.at(TURNS_A_PAGE - 1);
      if (!last || !shown.has(last.eventId)) return;
      before = last.position;
    }
  }

  passagesOf({ position }) {
    return request(`${this.#url}/recalled`, { query: { position } });
  }

  /** A conversation that has not begun is created, so that not even its first words are recalled. */
  keepOut(keptOut) {
    return this.#conversation.act(async () => {
      Object.assign(this, await request(this.#url, { method: "PUT", json: { keptOut } }));
    });
  }
}
