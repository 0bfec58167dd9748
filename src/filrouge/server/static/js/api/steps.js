// ADK's events as the steps that a person sees: messages, calls, answers, and endings.

const OURS = "filrouge";
const WHOLE = [undefined, "STOP", "FINISH_REASON_UNSPECIFIED"];
const FOR_SAFETY = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR/;

const partsOf = (event) => event.content?.parts ?? [];
const notesOf = (event) => event.customMetadata?.[OURS] ?? {};
const isCutText = (event) => event.interrupted && event.content && notesOf(event).stopped_by;

/** `{name, did}` if a person wrote the event: they "took", "said" or "handed_back". */
export const personOf = (event) => notesOf(event).person;

export const endingOf = (event) => (event.author === OURS ? notesOf(event).ended : undefined);

export const textOf = (event) =>
  partsOf(event)
    .map((part) => (part.thought ? "" : (part.text ?? "")))
    .join("");

/** A workflow may end with an output and no text. Those of its inner nodes are its own business. */
function outputOf({ output = null, nodeInfo }) {
  if (output === null || !nodeInfo?.outputFor?.some((path) => !path.includes("/"))) return "";
  return typeof output === "string" ? output : `\`\`\`\n${JSON.stringify(output, null, 2)}\n\`\`\``;
}

export const isUserMessage = (event) => event.author === "user" && textOf(event) !== "";

/** What an event itself says of a reply that is not whole. */
function faultOf(event) {
  const { partial, finishReason, errorCode, errorMessage: message } = event;
  const told = `${finishReason} ${errorCode}`;
  if (partial) return null;
  if (FOR_SAFETY.test(told)) return { by: "model", reason: "refused" };
  if (told.includes("MAX_TOKENS")) return { by: "model", reason: "too_long" };
  if (told.includes("ABORTED")) return { by: notesOf(event).stopped_by ?? "cancelled" };
  if (!WHOLE.includes(finishReason)) return { by: "model", reason: "unfinished", message };
  return message ? { by: "error", message } : null;
}

/**
 * - A message is `{id, author, text, partial, cut, invocationId, editable}`.
 * - A call is `{id, name, args, result, crashed, direct}`, where `direct` says that a button made
 *   it and not a model.
 * - The user's answer to a request is `{id, answer, request, direct}`.
 * - What a person did, who has taken the conversation over, is `{id, person, text}`.
 * - A turn or a reply that did not finish gives `{id, ending, afterResults}`.
 */
export function stepsOf(events) {
  const steps = [];
  const [calls, requests, withResults] = [new Map(), new Map(), new Set()];
  const endings = new Map(events.filter(endingOf).map((e) => [e.invocationId, endingOf(e)]));

  function addCall(event, id, { functionCall, functionResponse }) {
    const { author, invocationId, timestamp } = event;
    const { id: callId, name, args, response } = functionCall ?? functionResponse;
    const direct = author === OURS;
    if (name.startsWith("adk_request_")) {
      if (functionCall) requests.set(callId, { request: { name, args }, direct });
      else steps.push({ id, answer: response ?? {}, request: { name }, ...requests.get(callId) });
      return;
    }
    const earlier = functionResponse && calls.get(callId);
    const ending = endings.get(invocationId);
    const crashed = response?.interrupted && ending?.by === "error" && !ending.reason;
    if (response && !response.error) withResults.add(invocationId);
    if (earlier && !earlier.result)
      return Object.assign(earlier, { result: response ?? {}, crashed });
    // A call that waited for approval gets a second result, which is a step of its own.
    const step = { id, name, direct, invocationId, timestamp, crashed };
    steps.push(Object.assign(step, { args: args ?? earlier?.args ?? {}, result: response }));
    calls.set(callId, step);
  }

  for (const event of events) {
    const { id, author, partial, invocationId } = event;
    const [text, fault] = [textOf(event) || outputOf(event), faultOf(event)];
    if (personOf(event)) steps.push({ id, person: personOf(event), text });
    else if (text.trim()) {
      const editable = author === "user" && invocationId && partsOf(event).every((p) => p.text);
      const cut = isCutText(event) || fault?.by;
      steps.push({ id, author, text, partial, cut, invocationId, editable });
    }
    partsOf(event).forEach((part, index) => {
      if ((part.functionCall ?? part.functionResponse)?.name)
        addCall(event, `${id}-${index}`, part);
    });
    const ending = endingOf(event);
    if (ending)
      steps.push({ id, ending, invocationId, afterResults: withResults.has(invocationId) });
    else if (fault && !endings.has(invocationId) && !steps.at(-1)?.ending)
      steps.push({ id: `${id}-ending`, ending: fault, invocationId });
  }
  return steps;
}

/** Without the cut text and the errors of the attempts after which a turn went on. */
export function withoutSuperseded(events, isRunning) {
  const goingOn = new Set(isRunning && events.length ? [events.at(-1).invocationId] : []);
  const superseded = new Set();
  const isKept = (event) => {
    const { invocationId, errorCode, content } = event;
    if (endingOf(event) && goingOn.has(invocationId)) superseded.add(invocationId);
    goingOn.add(invocationId);
    const isTrace = endingOf(event) || isCutText(event) || (errorCode && !content);
    return !(isTrace && superseded.has(invocationId));
  };
  return events.toReversed().filter(isKept).reverse();
}

/** Gives, for an event's id, the last of these steps' ids that is of that event or before it. */
export function stepFinder(ids, events) {
  const places = new Map(events.map(({ id }, place) => [id, place]));
  const own = ids.map((id) => places.get(id) ?? places.get(String(id).replace(/-\w+$/, "")));
  return (eventId) => ids[own.findLastIndex((place) => place <= places.get(eventId))];
}
