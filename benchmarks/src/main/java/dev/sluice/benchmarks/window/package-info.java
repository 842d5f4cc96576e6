/** One-minute means for each device, in Sluice and in Kafka Streams. */
@NullMarked
package dev.sluice.benchmarks.window;

import org.jspecify.annotations.NullMarked;
