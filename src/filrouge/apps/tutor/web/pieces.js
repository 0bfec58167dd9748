// The tutor's replies come in pieces, which are shown as cards and messages in place of their text.

import { stepsOf } from "../../api/steps.js";

const TYPED = "typed-";

function asShown(event) {
  const piece = event.customMetadata?.tutor;
  if (!piece) return event;
  if (piece.step) {
    const { name, args, result: response } = piece.step;
    const call = { id: event.id, name, args };
    const parts = [{ functionCall: call }, { functionResponse: { ...call, response } }];
    return { ...event, id: TYPED + event.id, content: { parts } };
  }
  const text = (piece.lines ?? []).map(([line]) => line.trim()).join("\n\n");
  return { ...event, content: { parts: [{ text }] } };
}

/** The steps, in which `typed` marks a call that the lesson made in reply to a message. */
export const lessonSteps = (events) =>
  stepsOf(events.map(asShown)).map((step) => ({ ...step, typed: step.id?.startsWith(TYPED) }));
