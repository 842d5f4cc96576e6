package dev.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * Makes tokens, and the hashes that stand for tokens and passwords on disk.
 *
 * <p>A token is 256 random bits, so one SHA-256 hides it. A password is salted and stretched, in
 * the forms that Mosquitto writes, so that a site can bring its password file. The stretch is short
 * because thousands of devices may connect at once.
 */
public final class Secrets {
  private static final String TOKEN_PREFIX = "sluice_";
  private static final int TOKEN_BYTES = 32;
  private static final int SALT_BYTES = 12;
  private static final int ITERATIONS = 1000;
  private static final int HASH_BITS = 512;
  private static final String BASE64 =
      "((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)";

  /** PBKDF2 with SHA-512 and a count of iterations, or one salted SHA-512. */
  private static final Pattern PASSWORD_HASH =
      Pattern.compile("\\$(?:7\\$([1-9]\\d{0,4})|6)\\$" + BASE64 + "\\$" + BASE64);

  private Secrets() {}

  /** Returns a new token. Its prefix lets a scanner know it, should it be left in a repository. */
  public static String newToken() {
    return TOKEN_PREFIX
        + Base64.getUrlEncoder().withoutPadding().encodeToString(random(TOKEN_BYTES));
  }

  /** Returns what stands for a token. */
  public static String hashToken(byte[] token) {
    return HexFormat.of().formatHex(Digests.sha256().digest(token));
  }

  /** Returns what stands for a password. */
  public static String hashPassword(String password) {
    byte[] salt = random(SALT_BYTES);
    Base64.Encoder base64 = Base64.getEncoder();
    return "$7$%s$%s$%s"
        .formatted(
            ITERATIONS,
            base64.encodeToString(salt),
            base64.encodeToString(stretch(password, salt, ITERATIONS)));
  }

  /** Returns whether text is the hash of some password. */
  public static boolean isPasswordHash(String text) {
    return PASSWORD_HASH.matcher(text).matches();
  }

  static boolean looksLikeToken(byte[] secret) {
    return new String(secret, UTF_8).startsWith(TOKEN_PREFIX);
  }

  static boolean isPassword(byte[] password, String hash) {
    Matcher parts = PASSWORD_HASH.matcher(hash);
    String text = new String(password, UTF_8);
    if (!parts.matches() || !Arrays.equals(text.getBytes(UTF_8), password)) {
      return false;
    }
    byte[] salt = Base64.getDecoder().decode(parts.group(2));
    byte[] actual;
    if (parts.group(1) != null) {
      actual = stretch(text, salt, Integer.parseInt(parts.group(1)));
    } else {
      MessageDigest digest = Digests.sha512();
      digest.update(password);
      actual = digest.digest(salt);
    }
    return MessageDigest.isEqual(actual, Base64.getDecoder().decode(parts.group(3)));
  }

  private static byte[] stretch(String password, byte[] salt, int iterations) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
          .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, HASH_BITS))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] random(int count) {
    byte[] bytes = new byte[count];
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }
}
