// Draws the brokers as a tree that grows from this one, so that nothing moves between refreshes.

import { byId } from "./dom.js";
import { bytes, shortened } from "./format.js";

/** @import { Listed, Status } from "./api.js" */
/** @typedef {{ near: string, far: string, up: boolean, inward: number, outward: number, saved: number }} Link */
/** @typedef {{ name: string, children: Branch[] }} Branch */
/** @typedef {{ x: number, y: number, parent?: string }} Point */

const MARGIN = { x: 56, y: 36 };
const ROW_HEIGHT = 76;
const NARROWEST_COLUMN = 150;
const BEND = 48;
const MAX_NAME_CHARS = 16;

/** @type {{ atMillis: number, links: Map<string, Link> }} */
let previous = { atMillis: 0, links: new Map() };

/**
 * @param {Status} status
 * @param {Listed[]} listed the rows of SHOW LINKS
 */
export function drawNetwork(status, listed) {
  const links = byEnds(listed);
  const missing = new Set([...status.missing, ...status.revoked]);
  // A later entry outranks an earlier.
  const captions = new Map(
    /** @type {[string, string][]} */ ([
      ...status.brokers.map(({ name, role }) => [name, role === "edge" ? role : ""]),
      ...status.missing.map((name) => [name, "out of reach"]),
      ...status.revoked.map((name) => [name, "revoked"]),
      [status.name, "here"],
    ]),
  );
  const map = byId("map", HTMLElement);
  const names = [...captions.keys()];
  const { places, width, height } = layOut(
    span(status.name, names, [...links.values()]),
    map.clientWidth,
  );
  const svg = d3.select(map).select("svg").attr("width", width).attr("height", height);
  // On a narrow screen it shrinks by up to a quarter, and then scrolls.
  svg.attr("viewBox", [0, 0, width, height]).style("min-width", `${0.75 * width}px`);
  svg.selectChildren().remove();

  const atMillis = performance.now();
  for (const [ends, link] of links) {
    const [near, far] = [places.get(link.near), places.get(link.far)];
    if (near && far) {
      drawLink(svg.append("g"), link, near, far, rateOf(link, previous.links.get(ends), atMillis));
    }
  }
  previous = { atMillis, links };

  for (const [name, { x, y }] of places) {
    const here = name === status.name;
    const site = svg
      .append("g")
      .classed("site", true)
      .classed("here", here)
      .classed("missing", missing.has(name));
    site.attr("transform", `translate(${x},${y})`).append("title").text(name);
    site.append("circle").attr("r", 10);
    site.append("text").classed("name", true).attr("y", -18).text(shortened(name, MAX_NAME_CHARS));
    site
      .append("text")
      .classed("role", true)
      .attr("y", 27)
      .text(captions.get(name) ?? "");
  }
}

/**
 * Adds up the links that join the same two sites.
 * @param {Listed[]} listed
 */
function byEnds(listed) {
  const summed = d3.rollup(
    listed,
    (rows) => ({
      near: rows[0]?.near ?? "",
      far: rows[0]?.far ?? "",
      up: rows.some((row) => row.state === "up"),
      inward: d3.sum(rows, (row) => Number(row.bytes_in)),
      outward: d3.sum(rows, (row) => Number(row.bytes_out)),
      saved: d3.sum(rows, (row) => Number(row.bytes_saved)),
    }),
    (row) => JSON.stringify([row.near, row.far]),
  );
  return new Map(summed);
}

/**
 * Hangs each site under the first one that reaches it, breadth first; the rest under the root.
 * @param {string} root
 * @param {string[]} names
 * @param {Link[]} links
 */
function span(root, names, links) {
  const bothWays = links.flatMap(({ near, far }) => [
    { from: near, to: far },
    { from: far, to: near },
  ]);
  const neighbours = d3.group(bothWays, (each) => each.from);
  const unplaced = new Set(names.filter((name) => name !== root));
  /** @type {Branch} */
  const tree = { name: root, children: [] };
  const queue = [tree];
  for (const twig of queue) {
    const next = (neighbours.get(twig.name) ?? []).map((each) => each.to).sort();
    twig.children = next
      .filter((name) => unplaced.delete(name))
      .map((name) => ({ name, children: [] }));
    queue.push(...twig.children);
  }
  tree.children.push(...[...unplaced].map((name) => ({ name, children: [] })));
  return tree;
}

/**
 * @param {Branch} tree
 * @param {number} room the width that needs no scrolling
 */
function layOut(tree, room) {
  const root = d3.hierarchy(tree);
  const column = Math.max(NARROWEST_COLUMN, (room - 2 * MARGIN.x) / Math.max(1, root.height));
  /** @type {d3.TreeLayout<Branch>} */
  const layout = d3.tree();
  // D3's trees grow downward, and this one to the right.
  const nodes = layout
    .nodeSize([ROW_HEIGHT, column])
    .separation(() => 1)(root)
    .descendants();
  const [top = 0, bottom = 0] = d3.extent(nodes, (node) => node.x);
  return {
    places: new Map(
      nodes.map((node) => [
        node.data.name,
        { x: MARGIN.x + node.y, y: MARGIN.y + node.x - top, parent: node.parent?.data.name },
      ]),
    ),
    width: Math.floor(2 * MARGIN.x + Math.max(1, root.height) * column),
    height: 2 * MARGIN.y + bottom - top,
  };
}

/**
 * Returns the bytes a second, both ways, since the last drawing; unless the link is new since then.
 * @param {Link} link
 * @param {Link | undefined} before
 * @param {number} atMillis
 */
function rateOf(link, before, atMillis) {
  const carried = before?.up ? link.inward + link.outward - before.inward - before.outward : -1;
  return carried < 0 ? undefined : (1000 * carried) / (atMillis - previous.atMillis);
}

/**
 * @param {d3.Selection<SVGGElement, unknown, null, undefined>} wire
 * @param {Link} link
 * @param {Point} near
 * @param {Point} far
 * @param {number | undefined} rate
 */
function drawLink(wire, link, near, far, rate) {
  const { path, label } =
    far.parent === link.near
      ? branch(near, far)
      : near.parent === link.far
        ? branch(far, near)
        : bow(near, far);
  wire
    .classed("wire", true)
    .classed("lost", !link.up)
    .classed("busy", link.up && (rate ?? 0) > 0);
  wire.append("path").attr("d", path);
  if (link.up) {
    wire
      .append("title")
      .text(`${bytes(link.inward)} from ${link.far}, ${bytes(link.outward)} from ${link.near}`);
    wire
      .append("text")
      .classed("rate", true)
      .attr("x", label.x)
      .attr("y", label.y - 8)
      .text(rate === undefined ? "" : `${bytes(rate)}/s`);
    wire
      .append("text")
      .classed("saved", true)
      .attr("x", label.x)
      .attr("y", label.y + 17)
      .text(`${bytes(link.saved)} saved`);
  }
}

/**
 * A link of the tree turns at once to its far end's level, which leaves a level run for its label.
 * @param {Point} parent
 * @param {Point} child
 */
function branch(parent, child) {
  const path = d3.path();
  path.moveTo(parent.x, parent.y);
  path.bezierCurveTo(
    parent.x + BEND,
    parent.y,
    parent.x + BEND / 4,
    child.y,
    parent.x + BEND,
    child.y,
  );
  path.lineTo(child.x, child.y);
  return { path: path.toString(), label: { x: (parent.x + BEND * 0.6 + child.x) / 2, y: child.y } };
}

/**
 * A link that closes a cycle bows out, so as to pass the sites between its ends.
 * @param {Point} one
 * @param {Point} other
 */
function bow(one, other) {
  const middle = { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
  const out = one.x === other.x ? NARROWEST_COLUMN / 2 : 0;
  const path = d3.path();
  path.moveTo(one.x, one.y);
  path.quadraticCurveTo(middle.x + out, middle.y, other.x, other.y);
  return { path: path.toString(), label: { x: middle.x + out / 2, y: middle.y } };
}
