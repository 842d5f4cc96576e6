/** Real Kafka on loopback, from the {@code kafka_2.13} on the caller's class path. */
@NullMarked
package dev.sluice.localkafka;

import org.jspecify.annotations.NullMarked;
