/** A running broker: the core, on real sockets and a real disk. */
@NullMarked
package dev.sluice.broker;

import org.jspecify.annotations.NullMarked;
