package dev.sluice.proto.tls;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a client needs: whom to trust, and a token or a certificate to show. Written down, it is
 * a few {@code key: value} lines and then PEM, so other programs can read it as PEM.
 *
 * @param authority the authority's certificate, then those of its issuers
 * @param brokers the brokers that it is meant for; see {@link Claims#isMeant}
 * @param token empty if it has a certificate
 */
public record LoginFile(
    List<X509Certificate> authority, List<String> brokers, String token, @Nullable Own own) {
  private static final String VERSION = "sluice-login: ";
  private static final String BROKER = "broker: ";
  private static final String TOKEN = "token: ";

  /** A certificate with its key. */
  public record Own(X509Certificate certificate, PrivateKey key) {
    /** Reads the first certificate of a PEM text, and its key. */
    public static Own parse(String text) {
      X509Certificate certificate = Pem.certificates(text).get(0);
      return new Own(certificate, Pem.key(text, certificate));
    }

    /** Returns both as PEM. */
    public String pem() {
      return Pem.of(List.of(certificate)) + Pem.of(Pem.KEY, key.getEncoded());
    }

    @Override
    public String toString() {
      return certificate.getSubjectX500Principal().toString();
    }
  }

  /** Reads what {@link #text} wrote, or throws {@link IllegalArgumentException}. */
  public static LoginFile parse(String text) {
    List<String> version = values(text, VERSION);
    if (!version.equals(List.of("1"))) {
      throw new IllegalArgumentException(
          version.isEmpty()
              ? "it is no login; 'sluice trust token' and 'sluice trust certificate' make them"
              : "it is from a newer version of Sluice");
    }
    List<X509Certificate> certificates = Pem.certificates(text);
    List<String> token = values(text, TOKEN);
    if (!token.isEmpty()) {
      return new LoginFile(certificates, values(text, BROKER), token.get(0), null);
    } else if (certificates.size() < 2) {
      throw new IllegalArgumentException("it holds neither a token nor a client's certificate");
    }
    return new LoginFile(
        certificates.subList(1, certificates.size()), values(text, BROKER), "", Own.parse(text));
  }

  /** Returns it written down, secret and all. */
  public String text() {
    StringBuilder text = new StringBuilder(VERSION + "1\n");
    brokers.forEach(broker -> text.append(BROKER).append(broker).append('\n'));
    return text + (own == null ? TOKEN + token + "\n" : own.pem()) + Pem.of(authority);
  }

  @Override
  public String toString() {
    return "a login for " + Claims.describe(brokers);
  }

  private static List<String> values(String text, String key) {
    return text.lines()
        .filter(line -> line.startsWith(key))
        .map(line -> line.substring(key.length()).strip())
        .toList();
  }
}
