package dev.sluice.cli.shell;

/** The exit codes. */
public final class Exit {
  /** Done. */
  public static final int OK = 0;

  /** Failed. */
  public static final int FAILED = 1;

  /** Bad usage, query or input. */
  public static final int BAD_INPUT = 2;

  /** Answered, but an origin was out of reach or a range had expired. */
  public static final int INCOMPLETE = 3;

  private Exit() {}
}
