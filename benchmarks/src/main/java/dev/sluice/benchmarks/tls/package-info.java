/** What TLS costs: a stream's rate, and a crowd of devices that all connect at once. */
@NullMarked
package dev.sluice.benchmarks.tls;

import org.jspecify.annotations.NullMarked;
