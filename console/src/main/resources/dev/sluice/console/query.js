// The query box: runs one query at a time, and marks an error where it lies.

import { Problem, subscribe } from "./api.js";
import { byId, element, setMessage, setText } from "./dom.js";
import { counted } from "./format.js";
import { addResults, clearResults } from "./results.js";

const MAX_NOTICES = 50;

/** @type {Record<string, Record<string, string>>} */
const RANGES = { live: {}, all: { from: "start" }, stored: { from: "start", to: "now" } };

const form = byId("query", HTMLFormElement);
const box = byId("sql", HTMLTextAreaElement);
const marks = byId("marks", HTMLElement);
const notices = byId("notices", HTMLElement);
const stopButton = byId("stop", HTMLButtonElement);

let running = new AbortController();
let suggested = "";

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void run(box.value, RANGES[byId("range", HTMLSelectElement).value] ?? {});
});
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    form.requestSubmit();
  }
});
box.addEventListener("input", () => marks.replaceChildren());
box.addEventListener("scroll", () => marks.scrollTo(0, box.scrollTop));
stopButton.addEventListener("click", () => running.abort());

/**
 * Puts a query in the box, unless the reader has written one there.
 * @param {string} sql
 */
export function suggest(sql) {
  if (box.value === "" || box.value === suggested) {
    box.value = sql;
    suggested = sql;
    marks.replaceChildren();
  }
}

/**
 * @param {string} sql
 * @param {Record<string, string>} range
 */
async function run(sql, range) {
  running.abort();
  const mine = new AbortController();
  running = mine;
  clearResults();
  marks.replaceChildren();
  notices.replaceChildren();
  setMessage("query-error", "");
  stopButton.disabled = false;

  let rowCount = 0;
  /** @param {string} state */
  const tell = (state) => setText("query-state", `${state} · ${counted(rowCount, "row")}`);
  let ending = "Finished";
  try {
    setText("query-state", "Subscribing…");
    for await (const news of subscribe(sql, range, mine.signal)) {
      rowCount += news.rows.length;
      addResults(news.rows);
      news.notices.forEach(addNotice);
      tell("Running");
    }
  } catch (failure) {
    ending = "Stopped";
    if (!mine.signal.aborted) {
      showError(sql, failure);
    }
  }
  if (running === mine) {
    stopButton.disabled = true;
    tell(ending);
  }
}

/** @param {import("./api.js").Notice} notice */
function addNotice({ text, incomplete }) {
  notices.prepend(element("li", incomplete ? "incomplete" : "", text));
  notices.children[MAX_NOTICES]?.remove();
}

/**
 * @param {string} sql
 * @param {unknown} failure
 */
function showError(sql, failure) {
  if (!(failure instanceof Problem)) {
    setMessage("query-error", "The connection to the broker was lost.");
    return;
  }
  setMessage("query-error", failure.message);
  if (failure.line > 0 && box.value === sql) {
    const start = offsetOf(sql, failure.line, failure.column);
    // Past the end of the text there is no word to mark, so a space stands in.
    const word = /^([\p{L}\p{N}_@]+|\S)/u.exec(sql.slice(start))?.[0] ?? "";
    marks.replaceChildren(
      sql.slice(0, start),
      element("mark", "", word || "\u00a0"),
      `${sql.slice(start + word.length)}\n`,
    );
    box.focus();
    box.setSelectionRange(start, start);
    marks.scrollTo(0, box.scrollTop);
  }
}

/**
 * Lines and columns count from 1, and a column is a code point.
 * @param {string} text
 * @param {number} line
 * @param {number} column
 */
function offsetOf(text, line, column) {
  const lines = text.split("\n");
  const before = [...(lines[line - 1] ?? "")].slice(0, Math.max(0, column - 1)).join("");
  return [...lines.slice(0, line - 1), before].join("\n").length;
}
