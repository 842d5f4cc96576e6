package dev.sluice.proto;

/** A message or a batch was not encoded, because no decoder would take it. */
public final class TooLargeException extends IllegalArgumentException {
  TooLargeException(String message) {
    super(message);
  }
}
