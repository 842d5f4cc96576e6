package dev.sluice.broker.window.exchange;

/** What has passed through a feed or a tap, for {@code status}. */
final class Traffic {
  long readings;
  long groups;
  long bytes;
}
