package dev.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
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

  /** Returns a name for it that changes with its secret, its grants or its revocation. */
  Credential credential() {
    String text = kind.name() + "\n" + name + "\n" + hash + "\n" + grants + "\n" + revoked;
    return new Credential.OfAccount(
        ByteString.copyFrom(Digests.sha256().digest(text.getBytes(UTF_8))));
  }

  /** Returns this account, revoked. */
  public Account revoke() {
    return new Account(kind, name, hash, grants, true);
  }
}
