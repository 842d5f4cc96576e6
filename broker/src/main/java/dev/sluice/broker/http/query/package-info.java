/**
 * Queries over HTTP and WebSocket. An {@link dev.sluice.broker.http.query.Answer} follows a
 * subscription at its reader's pace, a {@link dev.sluice.broker.http.query.Wording} spells what it
 * says, and an {@link dev.sluice.broker.http.query.Outlet} carries that. All run on the loop.
 */
@NullMarked
package dev.sluice.broker.http.query;

import org.jspecify.annotations.NullMarked;
