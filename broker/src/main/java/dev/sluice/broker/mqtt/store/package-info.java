/**
 * What goes to the disk: messages, retained values, and checkpoints of the sessions. Used on the
 * core's loop.
 */
@NullMarked
package dev.sluice.broker.mqtt.store;

import org.jspecify.annotations.NullMarked;
