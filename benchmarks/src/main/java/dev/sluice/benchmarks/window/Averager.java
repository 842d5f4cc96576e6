package dev.sluice.benchmarks.window;

/** A running system that turns a {@link Minute}'s readings into means. Its rig ends it. */
interface Averager {
  /** Hands the client one of the minute's readings, with a time. */
  void publish(int index, long timeMillis);

  /** Returns once the server has taken all that was published. */
  void flush();
}
