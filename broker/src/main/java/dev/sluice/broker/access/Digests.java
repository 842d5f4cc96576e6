package dev.sluice.broker.access;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Makes the digests that every JDK has, without the exception for one that it lacks. */
public final class Digests {
  private Digests() {}

  /** Returns a new SHA-256. */
  public static MessageDigest sha256() {
    return named("SHA-256");
  }

  static MessageDigest sha512() {
    return named("SHA-512");
  }

  private static MessageDigest named(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has " + algorithm, e);
    }
  }
}
