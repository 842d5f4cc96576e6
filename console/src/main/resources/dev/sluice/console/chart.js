// Plots one number of a query's rows: over their time if they have one, else in their order.

import { byId } from "./dom.js";

/** @import { Row } from "./api.js" */

const MAX_SERIES = 8;
const HEIGHT = 170;
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d.*(Z|[+-]\d\d:\d\d)$/;

const place = byId("chart", HTMLElement);
const valueChoice = byId("chart-value", HTMLSelectElement);
const groupChoice = byId("chart-group", HTMLSelectElement);

/** @type {{ plot: uPlot, shape: string } | undefined} */
let drawn;
let again = () => {};

valueChoice.addEventListener("change", () => again());
groupChoice.addEventListener("change", () => again());
new ResizeObserver(() => drawn?.plot.setSize({ width: place.clientWidth, height: HEIGHT })).observe(
  place,
);

/** Forgets what the reader chose for the last query. */
export function clearChart() {
  valueChoice.replaceChildren();
  groupChoice.replaceChildren();
}

/**
 * @param {Row[]} rows oldest first
 * @param {string[]} fields
 */
export function drawChart(rows, fields) {
  again = () => drawChart(rows, fields);
  const own = fields.filter((field) => field !== "@revision");
  const numbers = own.filter((field) => rows.some((row) => typeof row.get(field) === "number"));
  const time = own.find((field) => rows.every((row) => isTime(row.get(field))));
  const labels = own.filter((field) => isLabel(rows, field));
  byId("charting", HTMLElement).hidden = numbers.length === 0;
  if (numbers.length === 0) {
    return;
  }
  const value = offer(
    valueChoice,
    numbers.map((field) => new Option(field, field)),
  );
  const group = offer(groupChoice, [
    ...labels.map((field) => new Option(field, field)),
    new Option("nothing", ""),
  ]);
  const points = rows.map((row, index) => ({
    series: group === "" ? value : String(row.get(group)),
    x: time === undefined ? index : Date.parse(String(row.get(time))) / 1000,
    y: row.get("@retracted") ? null : row.get(value),
  }));
  // The last point at one time stands, as a window's latest revision does.
  const series = d3.sort(
    d3.rollup(
      points,
      (same) => same.at(-1)?.y,
      (point) => point.series,
      (point) => point.x,
    ),
    ([name]) => name,
  );
  const xs = d3.sort(new Set(points.map((point) => point.x)));
  const ys = series.map(([, byX]) => xs.map((x) => asNumber(byX.get(x))));
  plotFor(
    series.map(([name]) => name),
    time,
  ).setData([xs, ...ys]);
}

/** @param {unknown} value */
function asNumber(value) {
  return typeof value === "number" ? value : null;
}

/** @param {unknown} value */
function isTime(value) {
  return typeof value === "string" && ISO_TIME.test(value) && !Number.isNaN(Date.parse(value));
}

/**
 * Tells whether a field divides the rows into a few named series.
 * @param {Row[]} rows
 * @param {string} field
 */
function isLabel(rows, field) {
  const values = new Set(rows.map((row) => row.get(field)));
  return (
    values.size <= MAX_SERIES &&
    [...values].every((each) => typeof each === "string" && !isTime(each))
  );
}

/**
 * Gives a menu its options, keeps the choice if it is among them, and returns it.
 * @param {HTMLSelectElement} menu
 * @param {HTMLOptionElement[]} options
 */
function offer(menu, options) {
  if (
    options.length !== menu.length ||
    options.some((each, i) => each.value !== menu.options[i]?.value)
  ) {
    const chosen = menu.length > 1 ? options.find((each) => each.value === menu.value) : undefined;
    menu.replaceChildren(...options);
    menu.selectedIndex = chosen?.index ?? 0;
  }
  return menu.value;
}

/**
 * @param {string[]} names of the series
 * @param {string | undefined} time the field along the bottom
 */
function plotFor(names, time) {
  const shape = JSON.stringify([names, time]);
  if (drawn?.shape !== shape) {
    drawn?.plot.destroy();
    const faint = () => getComputedStyle(byId("summary", HTMLElement)).color;
    const rule = { stroke: "#8883", width: 1 };
    const axis = { stroke: faint, grid: rule, ticks: rule };
    const lines = names.map((label, i) => ({
      label,
      stroke: d3.schemeTableau10[i],
      width: 1.5,
      spanGaps: true,
    }));
    /** @type {uPlot.Options} */
    const options = {
      width: place.clientWidth,
      height: HEIGHT,
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "UTC"),
      scales: { x: { time: time !== undefined } },
      axes: [axis, axis],
      series: [{ label: time ?? "row" }, ...lines],
    };
    drawn = { plot: new uPlot(options, undefined, place), shape };
  }
  return drawn.plot;
}
