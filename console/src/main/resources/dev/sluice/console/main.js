// Keeps the page up to date while it is in view, and asks for a token when the broker wants one.

import { fetchStatus, list, Problem, signIn, signOut } from "./api.js";
import { byId, setMessage, setText } from "./dom.js";
import { bytes, counted } from "./format.js";
import {
  showAllSubscribers,
  showFields,
  showFlows,
  showOwnSubscribers,
  showStreams,
} from "./lists.js";
import { drawNetwork } from "./network.js";
import { ownLinks } from "./own.js";
import { suggest } from "./query.js";

const REFRESH_MILLIS = 2000;

const panels = byId("panels", HTMLElement);
const signInForm = byId("sign-in", HTMLFormElement);
const signOutButton = byId("sign-out", HTMLButtonElement);

/** The brokers and this one's own streams, as of the last listing of streams. */
let streamsListedFor = "";

async function refresh() {
  const status = await fetchStatus();
  panels.hidden = false;
  panels.classList.remove("stale");
  // A broker has tokens only together with TLS.
  signOutButton.hidden = location.protocol !== "https:";
  document.title = `${status.name} · Sluice`;
  setText("broker", status.name);
  setMessage(
    "alarm",
    status.missing.length > 0 ? `Out of reach: ${status.missing.join(", ")}` : "",
  );

  const known = JSON.stringify([status.brokers, status.origins.map((origin) => origin.stream)]);
  const streamsAreStale = known !== streamsListedFor;
  streamsListedFor = known;
  await Promise.all([
    showNetwork(status),
    showFlows(status),
    byId("everywhere", HTMLInputElement).checked
      ? showAllSubscribers()
      : showOwnSubscribers(status),
    streamsAreStale && listStreams(),
  ]);
}

/** @param {import("./api.js").Status} status */
async function showNetwork(status) {
  const { rows, notes } = await list("SHOW LINKS", ownLinks(status));
  drawNetwork(status, rows);
  setText("map-note", notes.join("; "));
  const saved = bytes(d3.sum(rows, (link) => Number(link.bytes_saved)));
  setText("summary", `${counted(status.brokers.length, "broker")} in reach · ${saved} saved`);
}

function listStreams() {
  return showStreams((name) => {
    suggest(`SELECT * FROM ${name}`);
    showFields(name).catch(showFailure);
  });
}

/** @param {unknown} failure */
function showFailure(failure) {
  streamsListedFor = "";
  if (failure instanceof Problem && failure.status === 401) {
    panels.hidden = true;
    signInForm.hidden = false;
    setText("sign-in-reason", failure.message);
  } else {
    panels.classList.add("stale");
    setMessage(
      "alarm",
      failure instanceof Problem ? failure.message : "This broker does not answer. Trying again.",
    );
  }
}

// A new page holds nothing that the last token was shown.
signInForm.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(byId("token", HTMLInputElement).value.trim()).then(() => location.reload(), showFailure);
});
signOutButton.addEventListener("click", () => signOut().then(() => location.reload(), showFailure));
byId("refresh-streams", HTMLElement).addEventListener("click", () =>
  listStreams().catch(showFailure),
);

while (signInForm.hidden) {
  if (!document.hidden) {
    await refresh().catch(showFailure);
  }
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLIS));
}
