package dev.sluice.client;

/**
 * Something that a subscriber should know, such as an origin that is out of reach.
 *
 * @param text the broker's words
 * @param incomplete whether the answer lacks readings because of it
 */
public record Notice(String text, boolean incomplete) {}
