package dev.sluice.client.session;

/**
 * The broker sent what the protocol does not allow. The session is unharmed, but the connection
 * must be dropped.
 */
public final class ProtocolFault extends RuntimeException {
  ProtocolFault(String what) {
    super("the broker sent " + what);
  }
}
