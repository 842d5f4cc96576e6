package dev.sluice.predicate.geo;

/** Says why the text of an outline cannot be read, and where. */
public final class OutlineException extends IllegalArgumentException {
  private final int offset;

  OutlineException(String reason, long offset) {
    super(reason);
    this.offset = (int) Math.max(0, offset);
  }

  /** Returns how many characters of the text precede the fault. */
  public int offset() {
    return offset;
  }
}
