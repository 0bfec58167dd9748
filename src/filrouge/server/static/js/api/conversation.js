// One conversation, as the server has it. Views draw from it, so a reload shows the same thing.

import { randomId } from "../lib/dom.js";
import { lang } from "../lib/language.js";
import { fileSize } from "../lib/format.js";
import { ApiError, path, pause, request, stream } from "./client.js";
import { outbox } from "./outbox.js";
import { stepsOf, withoutSuperseded } from "./steps.js";
import { Transcript } from "./transcript.js";

const FIRST_LOOK_MS = 500;
const STOP_ATTEMPTS = 10;
const TURN_FAILURES = ["model_unavailable", "turn_timeout", "internal"];

/**
 * `listener` has `changed()`, `created()`, `acted()`, `gone()` and `failed(error, retry)`.
 * With no `id`, the conversation is created by its first action.
 */
export class Conversation {
  state = {};
  pending = [];
  /** How many of the user's actions are running or waiting. A followed turn counts as one. */
  busy = 0;
  /** How many have ended. A quick one, or one in a hidden tab, is never drawn as `busy`. */
  done = 0;
  /** Whether a turn was running when the server was last asked, and else why it did not finish. */
  running = false;
  unfinished = null;
  #outbox = outbox(() => (this.exists ? this.path : this.userPath));
  #transcript;
  #queue = Promise.resolve();
  #leaving = new AbortController();
  #turn = null;
  #syncs = { begun: 0, shown: 0 };
  /** A call whose answer was lost: `{asked, key}`. Making it again must not act twice. */
  #inDoubt = null;

  constructor(me, app, id, listener) {
    Object.assign(this, { me, app, listener, id: id ?? randomId(), exists: Boolean(id) });
    this.userPath = path("apps", app.name, "users", me.user);
    this.path = `${this.userPath}/${path("sessions", this.id)}`;
    this.#transcript = new Transcript(this.path);
  }

  get events() {
    const sending = this.#outbox.all().filter(({ failure }) => !failure);
    const asEvent = ({ key, text }) => ({
      id: key,
      author: "user",
      content: { parts: [{ text }] },
    });
    return withoutSuperseded(this.#transcript.with(sending.map(asEvent)), this.running);
  }

  /** The messages that failed before they were stored. */
  get unsent() {
    return this.#outbox.all().filter(({ failure }) => failure);
  }

  get hasEarlier() {
    return this.#transcript.hasEarlier;
  }

  /** It grows each time that the server's view of the conversation is read. */
  get syncs() {
    return this.#syncs.shown;
  }

  get canStop() {
    return this.#turn !== null;
  }

  /** The latest call of one of these tools that was not refused. */
  latest(...names) {
    const fits = (step) => names.includes(step.name) && step.result && !step.result.error;
    return stepsOf(this.events).findLast(fits);
  }

  /** A message that was on its way when the page was left goes again, under its key. */
  async open() {
    if (this.exists) await this.#sync();
    else Object.assign(this, await request(`${this.userPath}/state`));
    this.#followIfRunning();
    for (const message of this.#outbox.all()) if (!message.failure) this.resend(message);
  }

  /** Lets go of its streams. Their turns go on. */
  close() {
    this.#leaving.abort();
  }

  /** Catch up with other tabs and devices. */
  refresh() {
    if (!this.exists || this.busy) return;
    this.#queue = this.#queue.then(() => this.#catchUp()).then(() => this.#followIfRunning());
    return this.#queue;
  }

  /** For a view that has read something of its own. */
  redraw() {
    this.listener.changed();
  }

  async loadEarlier() {
    await this.#transcript.loadEarlier().catch(this.listener.failed);
    this.listener.changed();
  }

  async loadBackTo(eventId) {
    const transcript = this.#transcript;
    const isThere = () => transcript.stored.some(({ id }) => id === eventId);
    while (!isThere() && transcript.hasEarlier && !this.#leaving.signal.aborted)
      await transcript.loadEarlier();
  }

  /** A change that is no turn, in order with the user's other actions. */
  act(job) {
    return this.#run(job, { isTurn: false });
  }

  keyHistory(key, limit) {
    const owner = this.exists ? this.path : this.userPath;
    return request(`${owner}/key-history`, { query: { key, limit } });
  }

  /** Resolves to true once the turn has ended well. */
  send(text, stateDelta) {
    return this.resend({ text, stateDelta, key: randomId() });
  }

  /** Send a text in place of a message, and of all that follows it. */
  edit({ id, invocationId }, text) {
    return this.resend({ text, replaces: { id, invocationId }, key: randomId() });
  }

  resend({ key, text, stateDelta, replaces }) {
    const message = { key, text, stateDelta, replaces };
    const said = { newMessage: { role: "user", parts: [{ text }] }, stateDelta };
    const names = { appName: this.app.name, userId: this.me.user, sessionId: this.id };
    const [url, json] = replaces
      ? [`${this.path}/edit`, { ...said, invocationId: replaces.invocationId }]
      : ["run_sse", { ...said, ...names, streaming: true }];
    this.#outbox.put(message);
    const job = async () => {
      this.#transcript.replacedFrom = replaces?.id;
      await (this.#outbox.has(key) ? this.#stream(url, { json, key }) : this.#follow());
      if (this.#outbox.has(key) && !this.#leaving.signal.aborted) throw new ApiError("network");
      return true;
    };
    const keep = ({ code, message: detail }, isCurrent) => {
      if (!this.#outbox.has(key)) return isCurrent && code === "network";
      this.#outbox.put({ ...message, failure: { code, message: detail } });
      return true;
    };
    return this.#run(job, { absorb: keep });
  }

  discard({ key }) {
    this.#outbox.remove([key]);
    this.listener.changed();
  }

  /** Another answer in place of the reply that starts with this event. */
  regenerate(eventId) {
    const options = { method: "POST", key: randomId() };
    return this.#run(() => {
      this.#transcript.replacedFrom = eventId;
      return this.#stream(`${this.path}/regenerate`, options);
    });
  }

  /** Go on with the turn that was left unfinished. */
  resume() {
    return this.#run(() => {
      this.running = true;
      return this.#stream(`${this.path}/resume`, { method: "POST" });
    });
  }

  /** `verb` is "approve", "reject" or "respond". */
  decide(id, verb, json = {}) {
    const isTaken = () => (this.pending = this.pending.filter((each) => each.id !== id));
    return this.#run(() =>
      this.#stream(`${this.path}/${path("approvals", id, verb)}`, { json }, isTaken),
    );
  }

  /** Resolves to the tool's result, or to nothing if the request failed or was stopped. */
  call(tool, args = {}) {
    const asked = JSON.stringify([tool, args]);
    const key = this.#inDoubt?.asked === asked ? this.#inDoubt.key : randomId();
    return this.#run(async () => {
      let result;
      try {
        const turn = await request(`${this.path}/${path("tools", tool)}`, { json: args, key });
        result = turn.toolCalls[0]?.result ?? {};
        await this.#sync();
      } catch (error) {
        if (error.code !== "network") throw error;
        this.#inDoubt = { asked, key };
        await this.#sync({ once: true });
        if (this.#inDoubt) throw error;
        result = stepsOf(this.events).findLast((step) => step.name === tool)?.result;
      }
      return result?.interrupted ? undefined : result;
    });
  }

  async upload(file, options = {}) {
    if (file.size > this.me.maxUploadBytes) {
      const sizes = `${file.name}: ${fileSize(file.size)} > ${fileSize(this.me.maxUploadBytes)}`;
      return this.listener.failed(new ApiError("too_large", sizes));
    }
    const job = async () => {
      const query = { ...options, name: file.name };
      const uploaded = await request(`${this.path}/uploads`, { file, query });
      await this.#sync();
      return uploaded;
    };
    return this.act(job);
  }

  /** The turn may not have begun on the server yet, so this asks until it has. */
  async stop() {
    const turn = this.#turn;
    try {
      for (let left = STOP_ATTEMPTS; left && turn && turn === this.#turn; left--) {
        const answer = this.exists && (await request(`${this.path}/stop`, { method: "POST" }));
        if (answer.stopped) return;
        await pause(300);
      }
    } catch (error) {
      this.listener.failed(error);
    }
  }

  /** Resolves to true once the page shows what the turn has stored. */
  async #stream(url, options, onFirstEvent) {
    const watch = { isOver: false };
    this.#showTheStart(watch);
    try {
      await this.#listen(url, options, onFirstEvent);
    } catch (error) {
      if (error.code !== "broken") throw error;
      watch.isOver = true;
      await this.#follow();
      return true;
    } finally {
      watch.isOver = true;
    }
    await this.#sync();
    return true;
  }

  /** A stream does not bring the user's own part, and a model that hangs brings nothing. */
  async #showTheStart(watch) {
    for (let wait = FIRST_LOOK_MS; ; wait = Math.min(wait * 2, 5000)) {
      await pause(wait);
      if (watch.isOver || this.#leaving.signal.aborted) return;
      await this.#sync({ once: true, during: watch }).catch(() => {});
      if (this.running && this.#outbox.all().every(({ failure }) => failure))
        return this.listener.acted();
    }
  }

  #listen(url, options, onFirstEvent) {
    let isFirst = true;
    return stream(url, { ...options, signal: this.#leaving.signal }, (event) => {
      if (isFirst) {
        [this.#transcript.streamed, isFirst] = [[], false];
        onFirstEvent?.();
      }
      this.#transcript.receive(event);
      this.state = this.#transcript.applyTo(this.state);
      this.listener.changed();
    });
  }

  #followIfRunning() {
    if (!this.running || this.busy || this.#leaving.signal.aborted) return;
    this.#run(() => this.#follow(), { writes: false });
  }

  /** A turn whose own stream was lost, or that was begun elsewhere. */
  async #follow() {
    while (!this.#leaving.signal.aborted) {
      await this.#sync();
      if (!this.running) return;
      await this.#listen(`${this.path}/live`, {}).catch((error) => {
        if (error.code !== "broken") throw error;
        return pause(1000);
      });
    }
  }

  /** The events are read after the state, so they have all that it says is stored. */
  async #sync({ once = false, during } = {}) {
    const number = ++this.#syncs.begun;
    const sent = [...this.#outbox.all(), this.#inDoubt].filter(Boolean).map(({ key }) => key);
    const query = { sent: sent.slice(-50) };
    const { received, ...snapshot } = await request(`${this.path}/state`, { once, query });
    const page = await this.#transcript.readLatest({ once });
    if (number < this.#syncs.shown || during?.isOver) return;
    this.#syncs.shown = number;
    if (!during) Object.assign(this.#transcript, { streamed: [], replacedFrom: null });
    this.#transcript.merge(page);
    this.#outbox.remove(received);
    if (received.includes(this.#inDoubt?.key)) this.#inDoubt = null;
    Object.assign(this, snapshot, { state: this.#transcript.applyTo(snapshot.state) });
    this.listener.changed();
  }

  /** Resolves to what the page now shows: "current", "stale", or "gone" if it was deleted. */
  async #catchUp() {
    try {
      if (this.exists) await this.#sync({ once: true });
    } catch (error) {
      this.#transcript.keepWhatIsWhole();
      this.running = false;
      if (error.code !== "not_found") return "stale";
      this.listener.gone();
      return "gone";
    }
    return "current";
  }

  /** A new conversation inherits the messages that a deleted one never received, if any. */
  handOverUnsent() {
    const messages = this.#outbox.all();
    for (const message of messages)
      this.#outbox.put({ ...message, replaces: undefined, failure: {} });
    this.#outbox.move(this.path, this.userPath);
    return messages.length > 0;
  }

  /**
   * Actions run in order. Trying one again repeats its job, and so its `Idempotency-Key`.
   * `absorb(error, isCurrent)` says that the thread shows this failure in its own way.
   */
  #run(job, options = {}) {
    const { isTurn = true, writes = true, absorb } = options;
    this.busy += 1;
    this.listener.changed();
    const run = async () => {
      const last = this.#transcript.stored.at(-1)?.id;
      let mayFollow = true;
      this.#turn = isTurn ? job : null;
      try {
        if (writes) await this.#prepare();
        this.listener.changed();
        const outcome = await job();
        this.listener.acted();
        return outcome;
      } catch (error) {
        mayFollow = writes; // or a stream that cannot be followed would be tried for ever
        const shown = await this.#catchUp();
        if (shown === "gone" || absorb?.(error, shown === "current")) return;
        const isNews = this.unfinished && last !== this.#transcript.stored.at(-1)?.id;
        const isTheCause =
          TURN_FAILURES.includes(error.code) || error.message === this.unfinished?.message;
        if (isNews && isTheCause) this.listener.acted();
        else this.listener.failed(error, () => this.#run(job, options));
      } finally {
        this.#turn = null;
        this.busy -= 1;
        this.done += 1;
        if (mayFollow) this.#followIfRunning();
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
      this.exists = true;
      this.#outbox.move(this.userPath, this.path);
      this.listener.created();
      this.state = { ...this.state, ...state };
    } else if (this.app.bundled && this.state.lang !== lang) {
      this.state = (
        await request(this.path, { method: "PATCH", json: { stateDelta: state } })
      ).state;
    }
  }
}
