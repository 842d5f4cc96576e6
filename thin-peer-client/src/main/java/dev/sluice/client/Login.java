package dev.sluice.client;

import dev.sluice.proto.Address;
import dev.sluice.proto.tls.AuthorityTrust;
import dev.sluice.proto.tls.Claims;
import dev.sluice.proto.tls.LoginFile;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * A client's credentials, as {@code sluice trust token} or {@code sluice trust certificate} wrote
 * them. A peer that {@linkplain PeerOptions#login has one} speaks only TLS, and shows its token
 * only to a broker that the login names, once that has proved its name and its host's.
 */
public final class Login {
  private final LoginFile file;
  private final SSLSocketFactory sockets;

  private Login(LoginFile file) {
    this.file = file;
    try {
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      TrustManager[] trust = {new AuthorityTrust(file.authority().get(0))};
      context.init(keyManagers(file.own()), trust, null);
      sockets = context.getSocketFactory();
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("this Java cannot use it: " + e.getMessage(), e);
    }
  }

  /**
   * Reads a login's file.
   *
   * @throws IllegalArgumentException if it is no login
   */
  public static Login read(Path file) throws IOException {
    return parse(Files.readString(file));
  }

  /**
   * Reads the text of a login's file, such as a store of secrets may hold.
   *
   * @throws IllegalArgumentException if it is no login
   */
  public static Login parse(String text) {
    return new Login(LoginFile.parse(text));
  }

  String token() {
    return file.token();
  }

  /** Starts TLS on a connected socket, and returns once the broker has proved who it is. */
  Socket secure(Socket plain, Address address) throws IOException {
    String host = Address.bare(address.host());
    SSLSocket socket = (SSLSocket) sockets.createSocket(plain, host, address.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    parameters.setProtocols(new String[] {"TLSv1.3"});
    socket.setSSLParameters(parameters);
    try {
      socket.startHandshake();
    } catch (SocketTimeoutException e) {
      throw new IOException("it did not answer TLS in time", e);
    } catch (IOException e) {
      Optional<String> objection = AuthorityTrust.objection(e);
      throw objection.isPresent()
          ? new Mismatch(objection.get())
          : new IOException(
              "it does not answer TLS; a broker without --credentials takes no login", e);
    }
    check((X509Certificate) socket.getSession().getPeerCertificates()[0]);
    return socket;
  }

  private void check(X509Certificate certificate) throws Mismatch {
    Claims broker = Claims.of(certificate).orElseThrow();
    Instant end = certificate.getNotAfter().toInstant();
    if (!Claims.isMeant(file.brokers(), broker.name(), broker.role() == Claims.Role.BACKBONE)) {
      throw new Mismatch(
          "it is the %s '%s', and this login is for %s; make one for it with 'sluice trust'"
              .formatted(broker.role(), broker.name(), Claims.describe(file.brokers())));
    } else if (Instant.now().isAfter(end)) {
      throw new Mismatch(
          "its certificate expired at " + end + "; 'sluice trust broker NAME --replace' renews it");
    }
  }

  private static KeyManager[] keyManagers(LoginFile.@Nullable Own own)
      throws GeneralSecurityException, IOException {
    if (own == null) {
      return new KeyManager[0];
    }
    // It never leaves memory, and JKS spares the time that PKCS #12 takes to stretch a password.
    char[] password = {};
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, password);
    store.setKeyEntry("own", own.key(), password, new Certificate[] {own.certificate()});
    KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, password);
    return factory.getKeyManagers();
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
