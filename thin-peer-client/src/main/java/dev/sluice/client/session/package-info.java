/**
 * Internal: the client's half of the protocol, as a state machine. Programs use {@code
 * dev.sluice.client}; this package is public only so that a simulator can drive it, and may change
 * in any release.
 *
 * <p>Nothing here has a thread, a socket, a clock or randomness of its own. A {@link
 * dev.sluice.client.session.Session} and all that it hands out belong to one thread at a time,
 * unless a method says otherwise. Its futures are completed inside its own calls.
 */
@NullMarked
package dev.sluice.client.session;

import org.jspecify.annotations.NullMarked;
