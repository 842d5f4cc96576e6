// All that puts words on the page. It makes text nodes only, so no reading or name becomes markup.

/**
 * Returns the page's element that has this id.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${type.name} '${id}'`);
  }
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  byId(id, HTMLElement).textContent = text;
}

/**
 * Shows a message, or hides its place while there is none.
 * @param {string} id
 * @param {string} text
 */
export function setMessage(id, text) {
  const place = byId(id, HTMLElement);
  place.hidden = text === "";
  if (place.textContent !== text) {
    place.textContent = text;
  }
}

/**
 * @template R
 * @typedef {{ title: string, cell: (row: R) => Node | string, style?: "number" | "code" }} Column
 */

/**
 * Puts a table in an element, or some words if there are no rows. A table that is there already is
 * left alone, with whatever the reader has selected in it.
 * @template R
 * @param {string} id
 * @param {Column<R>[]} columns
 * @param {R[]} rows
 * @param {string} ifEmpty
 */
export function setTable(id, columns, rows, ifEmpty) {
  const titles = columns.map((column) => element("th", column.style ?? "", column.title));
  const lines = rows.map((row) => element("tr", "", ...columns.map((each) => cell(each, row))));
  const head = element("thead", "", element("tr", "", ...titles));
  const next =
    rows.length > 0
      ? element("table", "", head, element("tbody", "", ...lines))
      : element("p", "note", ifEmpty);
  const place = byId(id, HTMLElement);
  if (!next.isEqualNode(place.firstChild)) {
    place.replaceChildren(next);
  }
}

/**
 * @template R
 * @param {Column<R>} column
 * @param {R} row
 */
function cell(column, row) {
  const made = element("td", column.style ?? "", column.cell(row));
  made.title = made.textContent;
  return made;
}
