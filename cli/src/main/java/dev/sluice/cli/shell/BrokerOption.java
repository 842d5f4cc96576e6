package dev.sluice.cli.shell;

import dev.sluice.broker.trust.BadCredentials;
import dev.sluice.broker.trust.Credentials;
import dev.sluice.client.ConnectionEvent;
import dev.sluice.client.Login;
import dev.sluice.client.PeerOptions;
import dev.sluice.client.ThinPeer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * {@code --broker} and {@code --login}, as a picocli mixin for each command that is a broker's
 * client.
 */
public final class BrokerOption {
  /** Where a broker listens, and a client looks for it, unless told otherwise. */
  public static final String DEFAULT_ADDRESS = "127.0.0.1:7400";

  @Option(
      names = "--broker",
      paramLabel = "HOST:PORT",
      defaultValue = "${env:SLUICE_BROKER:-" + DEFAULT_ADDRESS + "}",
      description =
          "The broker, or several with commas, tried in turn (default: SLUICE_BROKER, else "
              + DEFAULT_ADDRESS
              + ").")
  private String addresses = DEFAULT_ADDRESS;

  @Option(
      names = "--login",
      paramLabel = "FILE",
      defaultValue = "${env:SLUICE_LOGIN}",
      description =
          "A login from 'sluice trust', for a broker that has credentials (default: SLUICE_LOGIN).")
  private @Nullable String login;

  /** Picocli makes it. */
  public BrokerOption() {}

  /** Connects for as long as it takes. Each outage, and its end, is told on standard error. */
  public ThinPeer connect(Console console) {
    AtomicBoolean lost = new AtomicBoolean();
    return connect(
        PeerOptions.defaults()
            .onConnection(
                event -> {
                  boolean down = event.kind() != ConnectionEvent.Kind.CONNECTED;
                  if (lost.getAndSet(down) || down) {
                    console.tell(event.toString());
                  }
                }));
  }

  /** Connects to ask one question, and fails if the connection does. */
  public <T> T ask(Function<ThinPeer, T> question) {
    try (ThinPeer peer =
        connect(PeerOptions.defaults().giveUpAfter(Duration.ZERO).onConnection(unused -> {}))) {
      return question.apply(peer);
    }
  }

  private ThinPeer connect(PeerOptions options) {
    try {
      return ThinPeer.connect(
          addresses,
          login == null || login.isEmpty()
              ? options
              : options.login(Credentials.read(Path.of(login), Login::parse)));
    } catch (BadCredentials e) {
      throw CommandFailure.of(e);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput("--broker: " + e.getMessage());
    }
  }
}
