/**
 * Which brokers and origins exist, and the cheapest way to each. Every broker floods its own links
 * and origins, and works out routes by itself; there is no coordinator.
 */
@NullMarked
package dev.sluice.broker.routing;

import org.jspecify.annotations.NullMarked;
