// The messages that the server has not stored yet. They outlive a reload.

import { inTab } from "../lib/stored.js";

/**
 * A message is `{key, text, stateDelta, replaces, failure}`, where `key` is its `Idempotency-Key`.
 * One with no `failure` is on its way. `place()` names the conversation.
 */
export function outbox(place) {
  const all = (where = place()) => inTab.get(`${where} outbox`) ?? [];
  const save = (messages, where = place()) =>
    inTab.set(`${where} outbox`, messages.length ? messages : null);
  const has = (key) => all().some((message) => message.key === key);
  return {
    all,
    has,
    put(message) {
      const others = all().map((each) => (each.key === message.key ? message : each));
      save(has(message.key) ? others : [...others, message]);
    },
    remove: (keys) => save(all().filter(({ key }) => !keys.includes(key))),
    move(from, to) {
      const moved = [...all(to), ...all(from)];
      save([], from);
      save(moved, to);
    },
  };
}
