/**
 * The {@linkplain dev.sluice.broker.edge edge} of a running broker: its loop and its sockets, on
 * Netty, with zstd on links. {@link dev.sluice.broker.net.Network} is the way in.
 */
@NullMarked
package dev.sluice.broker.net;

import org.jspecify.annotations.NullMarked;
