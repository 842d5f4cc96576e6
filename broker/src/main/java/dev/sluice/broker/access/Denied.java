package dev.sluice.broker.access;

/** A client is not let in. The message names the cause and the cure, and holds no secret. */
public final class Denied extends Exception {
  Denied(String reason) {
    super(reason, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
