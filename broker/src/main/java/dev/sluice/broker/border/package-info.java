/**
 * What neighbours enforce on a link, and what they tell each other of certificates. {@link
 * dev.sluice.broker.border.Policy} lists all that may cross a link with an edge at one end.
 */
@NullMarked
package dev.sluice.broker.border;

import org.jspecify.annotations.NullMarked;
