package dev.sluice.client;

/**
 * A reading broke its stream's definition. Its publisher takes no more: {@link
 * Publisher#acknowledged} readings are stored, and none after those.
 */
public final class ReadingException extends SluiceException {
  private final long index;

  ReadingException(String message, long index) {
    super(message);
    this.index = index;
  }

  /** Returns how many readings were given to the publisher before the bad one. */
  public long index() {
    return index;
  }
}
