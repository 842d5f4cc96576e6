// The tables of streams, fields, flows and subscribers.

import { list } from "./api.js";
import { element, setTable, setText } from "./dom.js";
import { bytes, count, counted } from "./format.js";
import { ownFlows, ownSubscribers } from "./own.js";

/** @import { Listed, Status } from "./api.js" */
/** @import { Column } from "./dom.js" */

/**
 * A column that shows a field as it is.
 * @param {string} title
 * @param {string} field
 * @param {Column<Listed>["style"]} [style]
 * @returns {Column<Listed>}
 */
function plain(title, field, style) {
  return { title, style, cell: (row) => row[field] ?? "" };
}

/**
 * @param {string} title
 * @param {string} field
 * @param {(amount: number) => string} format
 * @returns {Column<Listed>}
 */
function amount(title, field, format) {
  return { title, style: "number", cell: (row) => format(Number(row[field])) };
}

/**
 * Fills a table with a statement's rows, and the note under it with the notices or the refusal.
 * @param {string} id
 * @param {string} sql
 * @param {Column<Listed>[]} columns
 * @param {string} ifEmpty
 * @param {Listed[]} [ifRefused]
 */
async function show(id, sql, columns, ifEmpty, ifRefused = []) {
  const { rows, notes } = await list(sql, ifRefused);
  setTable(id, columns, rows, notes.length > 0 ? "" : ifEmpty);
  setText(`${id}-note`, notes.join("; "));
}

/**
 * Asks every site, so it is not done at each refresh.
 * @param {(name: string) => void} onChosen takes a stream's name as SQL
 */
export function showStreams(onChosen) {
  /** @param {Listed} row */
  const chooser = ({ stream = "" }) => {
    const button = element("button", "link", stream);
    const name = stream.startsWith("'") ? stream : `"${stream.replaceAll('"', '""')}"`;
    button.addEventListener("click", () => {
      setText("fields-title", `Fields of ${stream}`);
      onChosen(name);
    });
    return button;
  };
  const columns = [
    { title: "Stream", cell: chooser },
    plain("Stored at", "brokers"),
    plain("Definition", "definition", "code"),
  ];
  return show("streams", "SHOW STREAMS", columns, "Nothing has been published yet.");
}

/** @param {string} name a stream's, as SQL */
export function showFields(name) {
  const columns = [
    plain("Field", "field"),
    plain("Holds", "kinds"),
    plain("Checked as", "type"),
    plain("Seen at", "brokers"),
  ];
  return show("fields", `DESCRIBE ${name}`, columns, "No fields have been seen.");
}

/** @param {Status} status */
export function showFlows(status) {
  /** @type {Column<Listed>[]} */
  const columns = [
    { title: "Readings of", cell: (row) => `${row.stream} at ${row.origin}` },
    { title: "Link", cell: (row) => `${row.from} → ${row.to}` },
    plain("State", "state"),
    { title: "Shared by", cell: sharers },
    {
      title: "Crossed",
      style: "number",
      cell: (row) => `${count(Number(row.sent))} of ${count(Number(row.published))}`,
    },
    amount("Saved", "bytes_saved", bytes),
    plain("Cover", "cover", "code"),
    plain("Fields", "fields", "code"),
  ];
  return show(
    "flows",
    "SHOW FLOWS",
    columns,
    "Nobody has asked for another site's readings.",
    ownFlows(status),
  );
}

/** @param {Listed} flow */
function sharers({ queries, subscriptions, onward, to }) {
  const unnamed = Number(queries) > 0 ? counted(Number(queries), "subscriber") : "";
  const named = [subscriptions || unnamed, onward && `onward to ${onward}`].filter(Boolean);
  return named.length > 0 ? named.join("; ") : `subscribers at ${to}`;
}

/** @type {Column<Listed>[]} */
const SUBSCRIBERS = [
  plain("Id", "id"),
  plain("At", "broker"),
  plain("Client", "client"),
  amount("Readings behind", "lag", count),
  amount("Queries", "queries", count),
  plain("First query", "query", "code"),
];

export function showAllSubscribers() {
  return show("subscribers", "SHOW SUBSCRIPTIONS", SUBSCRIBERS, "Nobody is subscribed.");
}

/** @param {Status} status */
export function showOwnSubscribers(status) {
  setTable(
    "subscribers",
    SUBSCRIBERS,
    ownSubscribers(status),
    "Nobody is subscribed at this broker.",
  );
  setText("subscribers-note", "");
}
