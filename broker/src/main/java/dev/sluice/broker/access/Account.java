package dev.sluice.broker.access;

import java.util.List;

/**
 * A client that one broker knows by a secret. A revoked one is kept, so that it can be told so.
 *
 * @param hash what stands for the secret; see {@link Secrets}
 */
public record Account(Kind kind, String name, String hash, List<Grant> grants, boolean revoked) {
  /** What the secret is. */
  public enum Kind {
    /** Random, and only ever sent over TLS. */
    TOKEN,
    /** A device's own, which may cross its site in the clear, and so opens local topics only. */
    PASSWORD
  }

  /** Returns this account, revoked. */
  public Account revoke() {
    return new Account(kind, name, hash, grants, true);
  }
}
