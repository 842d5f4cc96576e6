/**
 * Other MQTT brokers as sources: this broker subscribes there as a client, and stores what comes as
 * its own messages. {@link dev.sluice.broker.source.Upstream} names one, a {@code Bridge} keeps
 * dialling it, and a {@code Conversation} is one connection.
 *
 * <p>It is written on Netty's codec rather than a client library, so that a disk that falls behind
 * stops the socket instead of filling a queue or dropping QoS 0 messages. Its channels share the
 * core's thread, and all of it runs there.
 */
@NullMarked
package dev.sluice.broker.source;

import org.jspecify.annotations.NullMarked;
