// One conversation, as the server has it. Views draw from it, so a reload shows the same thing.

import { randomId } from "../lib/dom.js";
import { lang } from "../lib/language.js";
import { inTab } from "../lib/stored.js";
import { fileSize } from "../lib/format.js";
import { ApiError, path, request, stream } from "./client.js";
import { isUserMessage, stepsOf, withStreamed } from "./steps.js";

/**
 * `listener` has `changed()`, `created()`, `acted()` and `failed(error, retry)`.
 * With no `id`, the conversation is created by its first action.
 */
export class Conversation {
  state = {};
  pending = [];
  /** How many of the user's actions are running or waiting. */
  busy = 0;
  #stored = [];
  #streamed = [];
  #earlier = null;
  #outbox = null;
  #queue = Promise.resolve();

  constructor(me, app, id, listener) {
    Object.assign(this, { me, app, listener, id: id ?? randomId(), exists: Boolean(id) });
    this.userPath = path("apps", app.name, "users", me.user);
    this.path = `${this.userPath}/${path("sessions", this.id)}`;
  }

  get events() {
    const known = new Set(this.#stored.map((event) => event.id));
    const { key, text, after } = this.#outbox ?? {};
    const [waits, unsent] = [this.#outbox && after === this.#lastMessageId, !this.busy];
    const own = waits ? [{ id: key, author: "user", unsent, content: { parts: [{ text }] } }] : [];
    return [...this.#stored, ...own, ...this.#streamed.filter((event) => !known.has(event.id))];
  }

  get #lastMessageId() {
    return this.#stored.findLast(isUserMessage)?.id ?? null;
  }

  get hasEarlier() {
    return this.#earlier !== null;
  }

  /** The latest call of one of these tools that was not refused. */
  latest(...names) {
    const fits = (step) => names.includes(step.name) && step.result && !step.result.error;
    return stepsOf(this.events).findLast(fits);
  }

  /** A message that was under way when the page was left is asked for again, under its key. */
  async open() {
    if (!this.exists) return Object.assign(this, await request(`${this.userPath}/state`));
    await this.#sync();
    const message = inTab.get(this.path);
    if (message) this.#deliver(message);
  }

  /** Catch up with other tabs and devices. */
  refresh() {
    const job = () => this.exists && this.#sync().then(() => this.listener.changed());
    this.#queue = this.#queue.then(job).catch(() => {});
  }

  /** For a view that has read something of its own. */
  redraw() {
    this.listener.changed();
  }

  async loadEarlier() {
    try {
      const page = await request(`${this.path}/events`, { query: { before: this.#earlier } });
      [this.#stored, this.#earlier] = [[...page.events, ...this.#stored], page.next];
      this.listener.changed();
    } catch (error) {
      this.listener.failed(error);
    }
  }

  keyHistory(key, limit) {
    return request(`${this.exists ? this.path : this.userPath}/key-history`, {
      query: { key, limit },
    });
  }

  send(text, stateDelta) {
    return this.#deliver({ text, stateDelta, key: randomId(), after: this.#lastMessageId });
  }

  /** Resolves to the tool's result, or to nothing if the request failed. */
  call(tool, args = {}, { quiet = false } = {}) {
    const options = { json: args, key: randomId() };
    return this.#run(() => this.#turn(path("tools", tool), options), quiet);
  }

  decide(approvalId, verdict) {
    return this.#run(() => this.#turn(path("approvals", approvalId, verdict), { method: "POST" }));
  }

  async upload(file, options = {}) {
    if (file.size > this.me.maxUploadBytes) {
      const sizes = `${file.name}: ${fileSize(file.size)} > ${fileSize(this.me.maxUploadBytes)}`;
      return this.listener.failed(new ApiError("too_large", sizes));
    }
    return this.#run(async () => {
      const query = { ...options, name: file.name };
      const uploaded = await request(`${this.path}/uploads`, { file, query });
      await this.#sync();
      return uploaded;
    });
  }

  async #turn(route, options) {
    const turn = await request(`${this.path}/${route}`, options);
    const known = new Set(this.#stored.map((event) => event.id));
    const snapshot = await request(`${this.path}/state`);
    this.#stored = [...this.#stored, ...turn.events.filter((event) => !known.has(event.id))];
    Object.assign(this, snapshot);
    return turn.toolCalls[0]?.result ?? {};
  }

  #deliver(message) {
    const json = {
      appName: this.app.name,
      userId: this.me.user,
      sessionId: this.id,
      newMessage: { role: "user", parts: [{ text: message.text }] },
      stateDelta: message.stateDelta,
      streaming: true,
    };
    const restart = () => (this.#streamed = []);
    this.#outbox = message;
    return this.#run(async () => {
      this.#outbox = message;
      inTab.set(this.path, message);
      this.listener.changed();
      try {
        await stream("run_sse", { json, key: message.key }, restart, (event) =>
          this.#receive(event),
        );
      } catch (error) {
        // Leaving the page breaks the stream too, and then the message must stay for the next load.
        if (error.code !== "network") {
          inTab.set(this.path, null);
          await this.#sync().catch(() => {});
        }
        restart();
        throw error;
      }
      await this.#sync();
      inTab.set(this.path, null);
      this.#outbox = null;
      restart();
      return true;
    });
  }

  #receive(event) {
    this.#streamed = withStreamed(this.#streamed, event);
    const state = { ...this.state, ...event.actions?.stateDelta };
    for (const key of event.customMetadata?.filrouge?.deleted ?? []) delete state[key];
    this.state = state;
    this.listener.changed();
  }

  async #sync() {
    const [page, snapshot] = await Promise.all(
      ["events", "state"].map((route) => request(`${this.path}/${route}`)),
    );
    const overlap = this.#stored.findIndex((event) => event.id === page.events[0]?.id);
    if (overlap < 0) this.#earlier = page.next;
    this.#stored = [...this.#stored.slice(0, Math.max(overlap, 0)), ...page.events];
    Object.assign(this, snapshot);
  }

  /** Actions run in order. Trying one again repeats its job, and so its `Idempotency-Key`. */
  #run(job, quiet = false) {
    const weight = quiet ? 0 : 1;
    this.busy += weight;
    if (!quiet) this.listener.changed();
    const run = async () => {
      try {
        await this.#prepare();
        const outcome = await job();
        if (!quiet) this.listener.acted();
        return outcome;
      } catch (error) {
        this.listener.failed(error, () => this.#run(job, quiet));
      } finally {
        this.busy -= weight;
        this.listener.changed();
      }
    };
    const outcome = this.#queue.then(run);
    this.#queue = outcome.catch(reportError);
    return outcome;
  }

  /** Installed applications, unlike agent folders, speak the language of the key `lang`. */
  async #prepare() {
    const state = this.app.bundled ? { lang } : {};
    if (!this.exists) {
      await request(this.path, { json: state }).catch((error) => {
        if (error.code !== "already_exists") throw error;
      });
      Object.assign(this, { exists: true }, await request(`${this.path}/state`));
      this.listener.created();
    } else if (this.app.bundled && this.state.lang !== lang) {
      this.state = (
        await request(this.path, { method: "PATCH", json: { stateDelta: state } })
      ).state;
    }
  }
}
