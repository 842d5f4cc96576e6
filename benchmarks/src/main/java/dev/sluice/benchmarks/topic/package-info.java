/** What SQL on MQTT topics costs: reading payloads, and matching topics. */
@NullMarked
package dev.sluice.benchmarks.topic;

import org.jspecify.annotations.NullMarked;
