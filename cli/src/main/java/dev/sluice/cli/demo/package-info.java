/** {@code sluice demo}: a small network in one process, on real sockets and real readings. */
@NullMarked
package dev.sluice.cli.demo;

import org.jspecify.annotations.NullMarked;
