/**
 * How front doors reach the core: as clients inside the broker's own process. A {@link
 * dev.sluice.broker.front.LocalClient} is the SDK's session on an in-memory connection, so every
 * door takes the path that the SDK takes, and is held to the same limits and grants.
 *
 * <p>All of it is used on the core's loop, and calls back there.
 */
@NullMarked
package dev.sluice.broker.front;

import org.jspecify.annotations.NullMarked;
