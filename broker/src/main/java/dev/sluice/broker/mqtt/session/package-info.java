/** The protocol: connections, and the sessions that outlive them. Used on the core's loop. */
@NullMarked
package dev.sluice.broker.mqtt.session;

import org.jspecify.annotations.NullMarked;
