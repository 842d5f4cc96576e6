/**
 * Control packets as plain values, alike for every version, and the connection that carries them.
 */
@NullMarked
package dev.sluice.broker.mqtt.packet;

import org.jspecify.annotations.NullMarked;
