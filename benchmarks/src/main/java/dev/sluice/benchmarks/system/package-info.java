/** Benchmarks of whole systems: real servers, real clients, real sockets. */
@NullMarked
package dev.sluice.benchmarks.system;

import org.jspecify.annotations.NullMarked;
