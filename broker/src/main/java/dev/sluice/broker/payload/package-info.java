/**
 * Streams that are stored as raw payloads. Storing looks inside none. The broker that has the log
 * reads fields out of a payload when a reader wants some, and from there on they are columns like
 * any others.
 */
@NullMarked
package dev.sluice.broker.payload;

import org.jspecify.annotations.NullMarked;
