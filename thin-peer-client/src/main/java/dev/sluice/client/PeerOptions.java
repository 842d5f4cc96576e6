package dev.sluice.client;

import static java.util.Objects.requireNonNull;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a {@link ThinPeer} connects. Immutable: each method returns a changed copy. */
public final class PeerOptions {
  private static final PeerOptions DEFAULTS =
      new PeerOptions(
          Duration.ofSeconds(5),
          ChronoUnit.FOREVER.getDuration(),
          Duration.ofSeconds(10),
          event -> {
            boolean good = event.kind() == ConnectionEvent.Kind.CONNECTED;
            Threads.LOG.log(good ? Level.DEBUG : Level.WARNING, event);
          },
          null);

  final Duration connectTimeout;
  final Duration giveUpAfter;
  final Duration closeTimeout;
  final Consumer<ConnectionEvent> onConnection;
  final @Nullable Login login;

  private PeerOptions(
      Duration connectTimeout,
      Duration giveUpAfter,
      Duration closeTimeout,
      Consumer<ConnectionEvent> onConnection,
      @Nullable Login login) {
    this.login = login;
    this.connectTimeout = connectTimeout;
    this.giveUpAfter = giveUpAfter;
    this.closeTimeout = closeTimeout;
    this.onConnection = onConnection;
  }

  /** Returns the options that {@link ThinPeer#connect(String)} uses. */
  public static PeerOptions defaults() {
    return DEFAULTS;
  }

  /** Sets how long one address has to connect, and then to answer. The default is 5 seconds. */
  public PeerOptions connectTimeout(Duration timeout) {
    return new PeerOptions(notNegative(timeout), giveUpAfter, closeTimeout, onConnection, login);
  }

  /**
   * Sets how long an outage may last before the peer fails its publishers and subscriptions. By
   * default it reconnects for ever; with zero, never.
   */
  public PeerOptions giveUpAfter(Duration outage) {
    return new PeerOptions(connectTimeout, notNegative(outage), closeTimeout, onConnection, login);
  }

  /**
   * Sets how long {@link ThinPeer#close} and {@link Publisher#close} wait for acknowledgements. The
   * default is 10 seconds.
   */
  public PeerOptions closeTimeout(Duration timeout) {
    return new PeerOptions(connectTimeout, giveUpAfter, notNegative(timeout), onConnection, login);
  }

  /**
   * Sets who hears of connections made and lost, on the callback thread. By default that is the
   * {@link System.Logger} named {@code dev.sluice.client}.
   */
  public PeerOptions onConnection(Consumer<ConnectionEvent> listener) {
    return new PeerOptions(
        connectTimeout, giveUpAfter, closeTimeout, requireNonNull(listener), login);
  }

  /**
   * Sets the credentials for a broker that has some. If every address refuses them, as after a
   * revocation, the peer gives up at once.
   */
  public PeerOptions login(Login credentials) {
    return new PeerOptions(
        connectTimeout, giveUpAfter, closeTimeout, onConnection, requireNonNull(credentials));
  }

  private static Duration notNegative(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("a time to wait cannot be negative: " + time);
    }
    return time;
  }
}
