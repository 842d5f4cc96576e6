/** MQTT's topic names and filters: what is valid, what matches, and what contains what. */
@NullMarked
package dev.sluice.predicate.topic;

import org.jspecify.annotations.NullMarked;
