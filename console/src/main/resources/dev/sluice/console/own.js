// What this broker's status says of itself, as the rows of the statements that ask every broker.
// Only an administrator may ask for the whole network's links and flows.

/** @import { Status } from "./api.js" */

/** @param {Record<string, unknown>} fields */
function listed(fields) {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, String(value)]));
}

/** @param {Status} status */
export function ownLinks({ name, links }) {
  return links.map(({ peer, bytes_received, bytes_sent, bytes_saved }) =>
    listed({
      near: name,
      far: peer,
      state: "up",
      bytes_in: bytes_received,
      bytes_out: bytes_sent,
      bytes_saved,
    }),
  );
}

/** @param {Status} status */
export function ownFlows({ flows }) {
  return flows.map((flow) =>
    listed({
      ...flow,
      queries: flow.subscribers,
      onward: flow.onward_to,
      published: flow.readings_published,
      sent: flow.readings_sent,
    }),
  );
}

/** @param {Status} status */
export function ownSubscribers({ name, subscribers }) {
  return subscribers.map((each) => listed({ ...each, broker: name, lag: each.lag_readings }));
}
