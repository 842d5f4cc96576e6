/**
 * MQTT subscriptions that reach beyond their broker: {@code $site/<name or +>/<filter>} and {@code
 * $sql/<query>}. Each is an ordinary query, put through {@link dev.sluice.broker.front}, so
 * sharing, grants and cursors hold as they do for any subscriber. Only retained values, which are
 * in no query's answer, are asked for apart. All of it runs on the core's loop.
 */
@NullMarked
package dev.sluice.broker.reach;

import org.jspecify.annotations.NullMarked;
