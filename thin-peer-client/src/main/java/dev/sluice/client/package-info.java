/**
 * The SDK: publish readings to a Sluice broker, and subscribe to them in SQL. Start at {@link
 * dev.sluice.client.ThinPeer}.
 *
 * <p>What goes wrong at run time is a {@link dev.sluice.client.SluiceException}. So is an interrupt
 * of a call that waits, which leaves the thread's interrupt flag set.
 */
@NullMarked
package dev.sluice.client;

import org.jspecify.annotations.NullMarked;
