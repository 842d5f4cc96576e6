package dev.sluice.proto.tls;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Trusts what one authority has signed for Sluice, and says in plain words why not.
 *
 * <p>The JDK checks the signature, the purpose and a server's host name. It is not left to check
 * the date, because it would go by the system's clock, which on a gateway may show 1970. Whoever
 * uses this must check the expiry.
 */
public final class AuthorityTrust extends X509ExtendedTrustManager {
  private final X509Certificate authority;

  /** Trusts this certificate alone, even if it has an issuer of its own. */
  public AuthorityTrust(X509Certificate authority) {
    this.authority = authority;
  }

  /** The other end's certificate will not do. The message is for the user. */
  public static final class Untrusted extends CertificateException {
    Untrusted(String reason, @Nullable Throwable cause) {
      super(reason, cause);
    }
  }

  private interface Check {
    void run(X509ExtendedTrustManager jdk) throws CertificateException;
  }

  /** Returns what this class said against a certificate, if that is why a handshake failed. */
  public static Optional<String> objection(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Untrusted) {
        return Optional.ofNullable(cause.getMessage());
      }
    }
    return Optional.empty();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String keyType)
      throws CertificateException {
    checkIssuer(chain, jdk -> jdk.checkClientTrusted(chain, keyType));
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String keyType, Socket socket)
      throws CertificateException {
    checkClientTrusted(chain, keyType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String keyType, SSLEngine engine)
      throws CertificateException {
    checkClientTrusted(chain, keyType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String keyType)
      throws CertificateException {
    if (Claims.of(chain[0]).filter(claims -> claims.role() == Claims.Role.CLIENT).isPresent()) {
      throw new Untrusted("it shows a client's certificate, and so is no broker", null);
    }
    checkIssuer(chain, jdk -> jdk.checkServerTrusted(chain, keyType));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String keyType, Socket socket)
      throws CertificateException {
    String host = ((SSLSocket) socket).getHandshakeSession().getPeerHost();
    checkServerTrusted(chain, keyType);
    checkHost(chain[0], host, jdk -> jdk.checkServerTrusted(chain, keyType, socket));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String keyType, SSLEngine engine)
      throws CertificateException {
    checkServerTrusted(chain, keyType);
    checkHost(
        chain[0], engine.getPeerHost(), jdk -> jdk.checkServerTrusted(chain, keyType, engine));
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[] {authority};
  }

  private void checkIssuer(X509Certificate[] chain, Check check) throws CertificateException {
    try {
      check.run(asOfIssue(chain[0]));
    } catch (CertificateException e) {
      throw new Untrusted(
          "its certificate is from another authority; make both ends' credentials with the same one",
          e);
    }
    if (Claims.of(chain[0]).isEmpty()) {
      throw new Untrusted("its certificate was not made by 'sluice trust'", null);
    }
  }

  private void checkHost(X509Certificate leaf, String host, Check check)
      throws CertificateException {
    try {
      check.run(asOfIssue(leaf));
    } catch (CertificateException e) {
      throw new Untrusted(
          ("its certificate is for %s, not for %s; dial one of those, or renew it with"
                  + " 'sluice trust broker NAME --replace --host %2$s', and a --host for each to keep")
              .formatted(String.join(", ", Claims.hosts(leaf)), host),
          e);
    }
  }

  private X509ExtendedTrustManager asOfIssue(X509Certificate leaf) {
    try {
      var rules = new PKIXBuilderParameters(Set.of(new TrustAnchor(authority, null)), null);
      rules.setRevocationEnabled(false);
      rules.setDate(leaf.getNotBefore());
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(new CertPathTrustManagerParameters(rules));
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
