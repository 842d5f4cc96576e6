package dev.sluice.proto;

/** Bytes are not a frame or a stored batch that this build can read. */
public final class BadBytesException extends RuntimeException {
  /** Makes one that says what is wrong with the bytes. */
  public BadBytesException(String fault) {
    super(fault);
  }

  /** Makes one that says what is wrong with the bytes, as a library found it. */
  public BadBytesException(String fault, Throwable cause) {
    super(fault + ": " + cause.getMessage(), cause);
  }
}
