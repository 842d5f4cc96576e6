package dev.sluice.broker.window.exchange;

/** Where a tap's input comes from: the log, or this broker's own feed. Used on the loop. */
sealed interface Intake permits LogIntake, FeedIntake {
  /** Returns the position before which all has been handed to the tap. */
  long position();

  /**
   * Returns a time by the origin's clock at which it held no reading past the position in a pane
   * then closed; or {@link Clocks#UNKNOWN}.
   */
  long clockMillis();

  /** Has the tap reviewed once the origin's clock shows this. */
  void want(long clockMillis);

  /** Returns whether the origin is known to be at work. */
  boolean isServed();

  /** Returns whether its input is in slices already, so that waiting for more would gain little. */
  boolean isSliced();

  /** The tap's strand may have room again. */
  void resume();

  void close();
}
