/**
 * A broker's MQTT messages, as one stream: how a batch of them is laid out, and how definitions of
 * topics give them their times.
 */
@NullMarked
package dev.sluice.broker.topic;

import org.jspecify.annotations.NullMarked;
