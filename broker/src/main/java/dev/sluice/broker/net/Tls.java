package dev.sluice.broker.net;

import dev.sluice.broker.access.Identity;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.broker.trust.Identities;
import dev.sluice.proto.Address;
import dev.sluice.proto.tls.AuthorityTrust;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.UncheckedIOException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/**
 * One certificate's TLS, for the ports that a broker listens on and the links that it dials. Netty
 * runs it on BoringSSL, whose handshakes take a fraction of the time of the JDK's and need no
 * warming up.
 */
public final class Tls {
  /** Long, so that a device at the back of a crowd, or on a very slow link, still gets in. */
  private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(30);

  private final SslContext server;
  private final SslContext dialler;
  private final Executor verifiers;

  /** Makes it. The other end's certificate is checked on {@code verifiers}, off the loops. */
  Tls(Credentials.Keys keys, Executor verifiers) {
    this.verifiers = verifiers;
    AuthorityTrust trust = new AuthorityTrust(keys.authority().get(0));
    // Devices that trust only a root need the authorities between it and this broker.
    List<X509Certificate> chain = new ArrayList<>(List.of(keys.own().certificate()));
    keys.authority().stream()
        .filter(each -> !each.getSubjectX500Principal().equals(each.getIssuerX500Principal()))
        .forEach(chain::add);
    try {
      server =
          SslContextBuilder.forServer(keys.own().key(), chain)
              .trustManager(trust)
              .clientAuth(ClientAuth.OPTIONAL)
              .protocols("TLSv1.3", "TLSv1.2")
              .build();
      dialler =
          SslContextBuilder.forClient()
              .keyManager(keys.own().key(), keys.own().certificate())
              .trustManager(trust)
              .endpointIdentificationAlgorithm("HTTPS")
              .protocols("TLSv1.3")
              .build();
    } catch (SSLException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns what the other end's certificate says, or null if it showed none. Ask once something
   * has been read from the channel, since the handshake is then over.
   */
  public static @Nullable Identity identity(Channel channel) {
    SslHandler handler = channel.pipeline().get(SslHandler.class);
    if (handler == null || !handler.handshakeFuture().isSuccess()) {
      return null;
    }
    try {
      return Identities.of(
          (X509Certificate) handler.engine().getSession().getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException none) {
      return null;
    }
  }

  /** Secures a channel that was accepted, before any other handler is added. */
  void accept(Channel channel, PlainCaller.Reply toPlain) {
    channel.pipeline().addLast(new PlainCaller(toPlain));
    add(channel, server.newHandler(channel.alloc(), verifiers), false);
  }

  /** Secures a channel that was dialled, before any other handler is added. */
  void dial(Channel channel, String host, int port) {
    String bare = Address.bare(host);
    add(channel, dialler.newHandler(channel.alloc(), bare, port, verifiers), true);
  }

  private static void add(Channel channel, SslHandler handler, boolean dialled) {
    handler.setHandshakeTimeoutMillis(HANDSHAKE_LIMIT.toMillis());
    channel.pipeline().addLast(handler, new TlsFaults(dialled));
  }
}
