// Requests to the server. Each one that the page makes is safe to repeat, so failures are retried.

const PAUSES_MS = [400, 1200, 3000];
const PASSING = ["network", "store_unavailable", "rate_limited", "queue_full"];
export const SIGNED_OUT = ["unauthorized", "token_expired", "signed_out"];

let token = null;
let onUnauthorized = () => {};

export function useToken(value, whenRefused = () => {}) {
  [token, onUnauthorized] = [value, whenRefused];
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

async function attempt(url, { method, query, json, file, key }, read) {
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (key) headers["Idempotency-Key"] = key;
  if (json) headers["Content-Type"] = "application/json";
  const given = Object.entries(query ?? {}).filter(([, value]) => (value ?? "") !== "");
  const address = given.length ? `${url}?${new URLSearchParams(given)}` : url;
  const body = file ?? (json && JSON.stringify(json));
  method ??= body ? "POST" : "GET";
  const response = await fetch(address, { method, headers, body }).catch(offline);
  if (response.ok) return read(response);
  const refusal = await refusalOf(response);
  if (response.status === 401) onUnauthorized(refusal);
  throw refusal;
}

async function retrying(url, options, read) {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt(url, options, read);
    } catch (error) {
      if (!PASSING.includes(error.code) || error.retryAfterMs > 5000) throw error;
      await new Promise((resolve) => setTimeout(resolve, Math.max(pause, error.retryAfterMs)));
    }
  }
  return attempt(url, options, read);
}

export const request = (url, options = {}) =>
  retrying(url, options, async (response) => parse(await response.text().catch(offline)));

export const download = (url, options = {}) =>
  retrying(url, options, (response) => response.blob().catch(offline));

/** Server-sent events. After a broken connection they start again, and `onStart` says so. */
export function stream(url, options, onStart, onEvent) {
  return retrying(url, options, async (response) => {
    onStart();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ;) {
      const { value, done } = await reader.read().catch(offline);
      if (done) return rest ? offline() : undefined;
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      for (const line of lines.filter((each) => each.startsWith("data: "))) {
        const event = parse(line.slice(6));
        if (event.error) throw new ApiError(event.code, event.error);
        onEvent(event);
      }
    }
  });
}
