/**
 * From the log to subscribers: who wants a message, what each still lacks, and what is in flight.
 * Used on the core's loop.
 */
@NullMarked
package dev.sluice.broker.mqtt.delivery;

import org.jspecify.annotations.NullMarked;
