// Requests to the server. Each one that the page makes is safe to repeat, so failures are retried.

const PAUSES_MS = [400, 1200, 3000];
const PASSING = ["network", "store_unavailable", "rate_limited", "queue_full"];

export const SIGNED_OUT = ["unauthorized", "token_expired", "signed_out"];

let token = null;
let onRefused = () => {};

/** `whenRefused(code)` hears of each 401 and 403. */
export function useToken(value, whenRefused = () => {}) {
  [token, onRefused] = [value, whenRefused];
}

export class ApiError extends Error {
  constructor(code, detail = "", retryAfterMs = 0) {
    super(detail);
    Object.assign(this, { code, retryAfterMs });
  }
}

/** Relative, so that the page also works under a proxy's prefix. */
export const path = (...segments) => segments.map(encodeURIComponent).join("/");

/** An integer too long for a double keeps its digits, as text. */
function parse(text) {
  const exact = (_, value, context) =>
    Math.abs(typeof value === "number" && value) > Number.MAX_SAFE_INTEGER
      ? (context?.source ?? value)
      : value;
  return /\d{16}/.test(text) ? JSON.parse(text, exact) : JSON.parse(text);
}

async function refusalOf(response) {
  const told = await response.json().catch(() => null);
  // Without a code, it is a proxy that answered.
  const byStatus = { 401: "unauthorized", 413: "too_large" }[response.status] ?? "network";
  const retryAfterMs = 1000 * (Number(response.headers.get("Retry-After")) || 0);
  return new ApiError(told?.code ?? byStatus, told?.detail, retryAfterMs);
}

const offline = () => Promise.reject(new ApiError("network"));

async function attempt(url, { method, query, json, file, key, accept }, read) {
  const headers = accept ? { Accept: accept } : {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (key) headers["Idempotency-Key"] = key;
  if (json) headers["Content-Type"] = "application/json";
  const given = Object.entries(query ?? {})
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => (value ?? "") !== "");
  const address = given.length ? `${url}?${new URLSearchParams(given)}` : url;
  const body = file ?? (json && JSON.stringify(json));
  method ??= body ? "POST" : "GET";
  const response = await fetch(address, { method, headers, body }).catch(offline);
  if (response.ok) return read(response);
  const refusal = await refusalOf(response);
  if ([401, 403].includes(response.status)) onRefused(refusal.code);
  throw refusal;
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The option `once` is for a request that is not worth a wait. */
async function retrying(url, options, read) {
  for (const wait of options.once ? [] : PAUSES_MS) {
    try {
      return await attempt(url, options, read);
    } catch (error) {
      if (!PASSING.includes(error.code) || error.retryAfterMs > 5000) throw error;
      await pause(Math.max(wait, error.retryAfterMs));
    }
  }
  return attempt(url, options, read);
}

export const request = (url, options = {}) =>
  retrying(url, options, async (response) => parse(await response.text().catch(offline)));

export const download = (url, options = {}) =>
  retrying(url, options, (response) => response.blob().catch(offline));

/**
 * Server-sent events. One that has begun is not asked for again: it fails with the code "broken",
 * as it does when `options.signal` is aborted.
 */
export async function stream(url, options, onEvent) {
  const asked = { ...options, accept: "text/event-stream" };
  const { body } = await retrying(url, asked, (response) => response);
  const broken = () => Promise.reject(new ApiError("broken"));
  const reader = body.pipeThrough(new TextDecoderStream(), options).getReader();
  for (let rest = ""; ;) {
    const { value, done } = await reader.read().catch(broken);
    if (done) return rest ? broken() : undefined;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data: "))) {
      const event = parse(line.slice(6));
      if (event.error) throw new ApiError(event.code, event.error);
      onEvent(event);
    }
  }
}
