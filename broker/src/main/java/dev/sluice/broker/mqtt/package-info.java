/**
 * The MQTT front door, for versions 3.1, 3.1.1 and 5.
 *
 * <p>{@code socket} turns bytes into {@code packet}s, and is the only part that knows Netty. The
 * rest are state machines on the core's loop: {@code session} speaks the protocol, {@code store}
 * puts messages in the log and keeps what must survive a crash, and {@code delivery} takes them
 * from the log to subscribers. Marks such as [MQTT-3.1.2-3] name statements of the version 5
 * standard.
 */
@NullMarked
package dev.sluice.broker.mqtt;

import org.jspecify.annotations.NullMarked;
