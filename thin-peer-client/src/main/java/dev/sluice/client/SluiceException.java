package dev.sluice.client;

import dev.sluice.proto.wire.Failure;
import org.jspecify.annotations.Nullable;

/** Something could not be done. The message names the cause, and is fit to show to a user. */
public sealed class SluiceException extends RuntimeException
    permits QueryException, ReadingException {
  static final String INTERRUPTED = "interrupted while waiting";

  SluiceException(String message) {
    super(message);
  }

  SluiceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  static SluiceException of(Failure failure) {
    return failure.getBadRequest()
        ? new QueryException(failure)
        : new SluiceException(failure.getReason());
  }

  /** Sets the thread's interrupt flag again, and returns the exception to throw. */
  static SluiceException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new SluiceException(INTERRUPTED, cause);
  }
}
