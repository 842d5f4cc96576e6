package dev.sluice.broker.mqtt.packet;

/** A client has done something that ends its connection. The message is fit to show to it. */
public final class Violation extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reason reason;

  /** Makes one with no stack trace, since the fault is not in the code. */
  public Violation(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  /** Makes one for bytes that are no packet. */
  public static Violation malformed(String message) {
    return new Violation(Reason.MALFORMED_PACKET, message);
  }

  /** Makes one for a packet that can be read, but is not allowed. */
  public static Violation protocolError(String message) {
    return new Violation(Reason.PROTOCOL_ERROR, message);
  }

  public Reason reason() {
    return reason;
  }

  /** Returns what was wrong. */
  public String text() {
    return String.valueOf(getMessage());
  }
}
