/** The MQTT door beside Mosquitto, under one load generator. */
@NullMarked
package dev.sluice.benchmarks.mqtt;

import org.jspecify.annotations.NullMarked;
