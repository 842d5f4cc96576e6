package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.access.Entrance;
import dev.sluice.broker.access.Identity;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a client apart from its packets.
 *
 * @param entrance what its port asks of it
 * @param host its address, as far as its owner cannot choose that
 * @param identity gives what its certificate says, if it showed one, from its first packet on
 */
public record Doorstep(Entrance entrance, String host, Supplier<@Nullable Identity> identity) {}
