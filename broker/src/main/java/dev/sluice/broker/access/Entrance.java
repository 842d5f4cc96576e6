package dev.sluice.broker.access;

/** What a port asks of its clients, at a broker that has credentials. */
public enum Entrance {
  /** TLS, and a token, a certificate or a device's password. */
  SECURE,
  /** No TLS, and a device's password. A token is refused, since anyone may have read it. */
  PLAIN,
  /** No TLS and no password. */
  ANONYMOUS
}
