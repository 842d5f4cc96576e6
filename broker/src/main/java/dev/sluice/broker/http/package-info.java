/**
 * The HTTP door: publishing, queries, statements and WebSocket. It only turns requests into batches
 * and queries for {@linkplain dev.sluice.broker.front clients of the core}. {@link
 * dev.sluice.broker.http.HttpDoor} is the way in, and {@code openapi.json} describes what it
 * serves.
 */
@NullMarked
package dev.sluice.broker.http;

import org.jspecify.annotations.NullMarked;
