/**
 * Moves an origin's readings toward those who want them, once per link.
 *
 * <p>A broker has a {@link dev.sluice.broker.sharing.Relay} for each origin in use. Feeds bring
 * slices of the origin's log in, from the disk or over a link. {@link
 * dev.sluice.broker.sharing.Reader}s take them out, to a client or onto the next link, where each
 * reader's flow is the next broker's feed.
 *
 * <p>One rule keeps every answer right, whatever feeds exist: <em>a reader moves only over a slice
 * that holds its position, and whose cover version served it.</em> Whatever else it lacks is asked
 * for upstream as one more feed. Replay, resume, a slow subscriber, a reroute and the race between
 * widening and publishing are all that case. The rest of the package only decides what is cheapest.
 */
@NullMarked
package dev.sluice.broker.sharing;

import org.jspecify.annotations.NullMarked;
