package dev.sluice.broker.trust;

import java.io.IOException;

/** Credentials are missing or will not do. The message names the cause and the cure. */
public final class BadCredentials extends IOException {
  /** The command that makes a broker's credentials, for messages. */
  public static final String CURE =
      "make them with 'sluice trust init' and 'sluice trust broker NAME --host HOST', and give"
          + " --credentials NAME.credentials";

  /** Makes one. */
  public BadCredentials(String reason) {
    super(reason);
  }
}
