package dev.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** What a client has shown at a front door. It is no record, so that no log can print it. */
public final class Proof {
  final Entrance entrance;

  /** Where a password has come from, for counting wrong ones. */
  final String host;

  final @Nullable Identity identity;
  final @Nullable String user;

  /** A token or a password; empty if there is neither. */
  final byte[] secret;

  private Proof(
      Entrance entrance,
      String host,
      @Nullable Identity identity,
      @Nullable String user,
      byte[] secret) {
    this.entrance = entrance;
    this.host = host;
    this.identity = identity;
    this.user = user;
    this.secret = secret;
  }

  /** From the SDK, HTTP or WebSocket. A certificate wins over a token. */
  public static Proof token(@Nullable Identity identity, @Nullable String token) {
    return mqtt(Entrance.SECURE, "", identity, null, token == null ? null : token.getBytes(UTF_8));
  }

  /** From a CONNECT. Over TLS the password may be a token, and the user name is then ignored. */
  public static Proof mqtt(
      Entrance entrance,
      String host,
      @Nullable Identity identity,
      @Nullable String user,
      byte @Nullable [] password) {
    return new Proof(entrance, host, identity, user, password == null ? new byte[0] : password);
  }
}
