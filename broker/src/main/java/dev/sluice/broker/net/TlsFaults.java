package dev.sluice.broker.net;

import dev.sluice.proto.tls.AuthorityTrust;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the handlers behind it of a failure of TLS once, as an I/O error in plain words. */
@SuppressWarnings("FutureReturnValueIgnored") // The outcome of a close comes as channelInactive.
final class TlsFaults extends ChannelInboundHandlerAdapter {
  private static final Logger LOGGER = LoggerFactory.getLogger(TlsFaults.class);

  /** A failure whose message is to be shown as it is. */
  static final class Fault extends IOException {
    private Fault(String reason) {
      super(reason);
    }
  }

  private final boolean dialled;
  private boolean secured;
  private boolean failed;

  TlsFaults(boolean dialled) {
    this.dialled = dialled;
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      secured = handshake.isSuccess();
      if (!secured) {
        fail(context, handshake.cause());
      }
    } else if (event instanceof ChannelInputShutdownEvent && !secured) {
      fail(context, new IOException());
    }
    context.fireUserEventTriggered(event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
    Throwable cause =
        thrown instanceof DecoderException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (cause instanceof SSLException || !secured) {
      fail(context, cause);
    } else {
      context.fireExceptionCaught(thrown);
    }
  }

  private void fail(ChannelHandlerContext context, Throwable cause) {
    if (failed) {
      return;
    }
    failed = true;
    Optional<String> mismatch = mismatch(cause);
    if (!dialled && mismatch.isPresent()) {
      LOGGER.warn("No TLS with {}: {}", Sockets.remote(context.channel()), mismatch.get());
    }
    context.fireExceptionCaught(new Fault(mismatch.orElseGet(() -> describe(cause))));
    // Not at once: the handler in front has yet to send its alert.
    CoreLoop.after(context.channel().eventLoop(), Duration.ZERO, context::close);
  }

  private static Optional<String> mismatch(Throwable cause) {
    String message = String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT);
    boolean rejected =
        message.contains("alert")
            && (message.contains("certificate") || message.contains("unknown_ca"));
    return AuthorityTrust.objection(cause)
        .or(
            () ->
                Optional.of(
                        "it does not trust this broker's certificate; it needs the same authority,"
                            + " and a host name that the certificate has")
                    .filter(reason -> rejected));
  }

  private String describe(Throwable cause) {
    if (cause instanceof SslHandshakeTimeoutException) {
      return "it did not answer TLS in time";
    }
    boolean spokeTls = cause instanceof SSLException && !(cause instanceof NotSslRecordException);
    return secured || spokeTls
        ? "TLS failed: " + cause.getMessage()
        : "it does not answer TLS; if it is running, start it with --credentials too";
  }
}
