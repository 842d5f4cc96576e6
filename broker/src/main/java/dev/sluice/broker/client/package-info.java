/**
 * Serves thin peers: stores what they publish, and turns their queries into readers of origins.
 *
 * <p>A {@code Subscription} is the queries that share a cursor. It has a {@code Part} for each
 * stream that they read, and each part follows a {@code Lane} for each origin. Parts of one
 * connection that stand at the same position share a lane, so the connection gets each reading
 * once.
 */
@NullMarked
package dev.sluice.broker.client;

import org.jspecify.annotations.NullMarked;
