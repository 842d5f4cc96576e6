/**
 * What the core is handed in place of a clock, threads and sockets. A running broker supplies
 * Netty; the simulator supplies a seed.
 */
@NullMarked
package dev.sluice.broker.edge;

import org.jspecify.annotations.NullMarked;
