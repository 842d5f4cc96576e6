/** A broker's status and its JVM, as Prometheus scrapes them. */
@NullMarked
package dev.sluice.broker.metrics;

import org.jspecify.annotations.NullMarked;
