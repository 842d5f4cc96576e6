// The broker's HTTP door, as openapi.json describes it.

/**
 * @typedef {object} Status
 * @property {string} name
 * @property {{ name: string, role: string }[]} brokers
 * @property {string[]} missing
 * @property {string[]} revoked
 * @property {Record<string, unknown>[]} links
 * @property {Record<string, unknown>[]} flows
 * @property {{ stream: string }[]} origins
 * @property {Record<string, unknown>[]} subscribers
 */
/** @typedef {Record<string, string>} Listed A row of a SHOW or a DESCRIBE. */
/** @typedef {Map<string, unknown>} Row A row of a query. */
/** @typedef {{ text: string, incomplete: boolean }} Notice */

const PATIENCE_MILLIS = 15_000;

/** The broker's refusal. For a bad query it has the place, from 1. */
export class Problem extends Error {
  /** @param {{ status: number, detail: string, line?: number, column?: number }} problem */
  constructor({ status, detail, line = 0, column = 0 }) {
    super(detail);
    this.status = status;
    this.line = line;
    this.column = column;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function call(path, request) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MILLIS), ...request });
  if (!response.ok) {
    throw new Problem(await response.json());
  }
  return response;
}

/**
 * Trades a token for a cookie that no script can read.
 * @param {string} token
 */
export function signIn(token) {
  return call("session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });
}

export function signOut() {
  return call("session", { method: "DELETE" });
}

/** @returns {Promise<Status>} */
export async function fetchStatus() {
  return (await call("status")).json();
}

/**
 * Runs a statement that lists things. If the broker refuses that one statement, the reason is the
 * only note.
 * @param {string} sql
 * @param {Listed[]} ifRefused
 * @returns {Promise<{ rows: Listed[], notes: string[] }>}
 */
export async function list(sql, ifRefused) {
  try {
    const { rows, notices } = await (await call("sql", { method: "POST", body: sql })).json();
    return { rows, notes: notices };
  } catch (failure) {
    if (failure instanceof Problem && failure.status !== 401) {
      return { rows: ifRefused, notes: [failure.message] };
    }
    throw failure;
  }
}

/**
 * Yields a query's rows and notices as they come, and returns when a one-time query has ended.
 * @param {string} sql
 * @param {Record<string, string>} range
 * @param {AbortSignal} signal
 */
export async function* subscribe(sql, range, signal) {
  const path = `query?${new URLSearchParams({ ...range, cursors: "true" })}`;
  const { body } = await call(path, { method: "POST", body: sql, signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    const parsed = lines
      .filter((line) => line.trim() !== "")
      .map((line) => JSON.parse(line, exactly));
    const events = d3.group(parsed, (line) => line["@event"] ?? "row");
    yield {
      /** @type {Row[]} */
      rows: (events.get("row") ?? []).map(
        (row) => new Map(Object.entries(row).map(([name, value]) => [unescaped(name), value])),
      ),
      /** @type {Notice[]} */
      notices: events.get("notice") ?? [],
    };
    const [problem] = events.get("problem") ?? [];
    if (problem) {
      throw new Problem(problem);
    }
    if (events.has("end")) {
      return;
    }
  }
  throw new Error("the answer was cut short");
}

/**
 * Keeps the digits of an integer that a double would round.
 * @param {string} _name
 * @param {unknown} value
 * @param {{ source?: string }} [context]
 */
function exactly(_name, value, context) {
  const digits = context?.source ?? "";
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(digits)
    ? digits
    : value;
}

/**
 * The broker gives one more @ to a field that could pass for an event.
 * @param {string} name
 */
function unescaped(name) {
  return name.replace(/^@(@+event)$/, "$1");
}
