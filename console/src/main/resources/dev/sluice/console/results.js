// A query's latest rows, as a table and a chart.

import { clearChart, drawChart } from "./chart.js";
import { setTable } from "./dom.js";
import { shortened } from "./format.js";

/** @import { Row } from "./api.js" */

const KEPT_ROWS = 2000;
const SHOWN_ROWS = 100;
const SHOWN_COLUMNS = 40;
const SHOWN_CHARS = 500;
const REDRAW_MILLIS = 200;

/** @type {Row[]} */
let kept = [];
let redrawIsDue = false;

export function clearResults() {
  kept = [];
  clearChart();
  redraw();
}

/** @param {Row[]} rows */
export function addResults(rows) {
  kept = kept.concat(rows).slice(-KEPT_ROWS);
  if (!redrawIsDue) {
    redrawIsDue = true;
    setTimeout(redraw, REDRAW_MILLIS);
  }
}

function redraw() {
  redrawIsDue = false;
  const newest = kept.slice(-SHOWN_ROWS).reverse();
  const fields = [...new Set(newest.flatMap((row) => [...row.keys()]))];
  const shown = fields.slice(0, SHOWN_COLUMNS);
  const columns = shown.map((field) => ({
    title: field,
    cell: (/** @type {Row} */ row) => text(row.get(field)),
    style: newest.some((row) => typeof row.get(field) === "number")
      ? /** @type {const} */ ("number")
      : undefined,
  }));
  if (fields.length > shown.length) {
    columns.push({
      title: `and ${fields.length - shown.length} more`,
      cell: () => "…",
      style: undefined,
    });
  }
  setTable("rows", columns, newest, "");
  drawChart(kept, shown);
}

/** @param {unknown} value */
function text(value) {
  const whole = value == null ? "" : typeof value === "string" ? value : JSON.stringify(value);
  return shortened(whole, SHOWN_CHARS);
}
