/**
 * Readings that come over HTTP or WebSocket. An {@link dev.sluice.broker.http.publish.Upload}
 * parses a body on a thread of its own, and a {@link dev.sluice.broker.http.publish.Deposit} hands
 * its batches to the core, on the loop.
 */
@NullMarked
package dev.sluice.broker.http.publish;

import org.jspecify.annotations.NullMarked;
