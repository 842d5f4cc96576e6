package dev.sluice.broker.mqtt.session;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.mqtt.delivery.Outlet;
import dev.sluice.broker.mqtt.delivery.Subscriber;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.store.Memo;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.broker.mqtt.store.Records;
import dev.sluice.broker.mqtt.store.Sender;
import dev.sluice.proto.wire.MqttState;
import org.jspecify.annotations.Nullable;

/**
 * All that the server holds for one client id.
 *
 * <pre>
 * connected → away       when the connection ends, or the broker starts after it stopped or crashed
 * away      → connected  on a CONNECT without Clean Start; a will that is still delayed is dropped
 * away      → ended      at its expiry, or on Clean Start; a will that is still delayed is published
 * </pre>
 *
 * <p>A session that was made to outlast its connection is <em>durable</em>, and is saved whole. Of
 * any other, only a will is.
 */
final class Session {
  /** What a session takes in memory before its name, its will and its subscriptions. */
  private static final int OVERHEAD_BYTES = 2048;

  /** Each principal has client ids of its own, so none can take over or inherit another's. */
  record Name(String owner, String clientId) {
    long weight() {
      return OVERHEAD_BYTES + 2L * clientId.length();
    }
  }

  final long key;
  final Name name;
  final boolean durable;
  final Memo progress;
  final Subscriber subscriber;
  final Subscriptions subscriptions;

  final Receipts receipts;

  private final Parts parts;
  private final Sessions sessions;
  private final Memo identity;
  private @Nullable Connection connection;
  private @Nullable Will will;

  private Timers.@Nullable Timer timer;
  private long expirySeconds;
  private long leftNanos;

  /** Makes an empty one that is away. If it is {@code recalled}, its records are on disk. */
  Session(Parts parts, Sessions sessions, long key, Name name, boolean durable, boolean recalled) {
    this.parts = parts;
    this.sessions = sessions;
    this.key = key;
    this.name = name;
    this.durable = durable;
    identity = new Memo(parts.saver(), Records.SESSION + key, this::savedIdentity, recalled);
    progress =
        new Memo(parts.saver(), Records.PROGRESS + key, this::savedProgress, recalled && durable);
    subscriber = new Subscriber(parts.post(), key, progress, durable);
    subscriptions = new Subscriptions(parts.saver(), sessions, this);
    receipts = new Receipts(progress);
    progress.setKept(durable);
  }

  @Nullable Connection connection() {
    return connection;
  }

  /**
   * Takes a connection, once its subscriptions have been {@linkplain Subscriptions#holdTo held} to
   * its grants.
   */
  void attach(Connection attached, Packet.Connect connect, Principal principal, Outlet outlet) {

    cancelTimer();
    connection = attached;
    expirySeconds = connect.sessionExpirySeconds();
    leftNanos = 0;
    subscriber.attach(outlet);
    setWill(Will.of(connect, principal));
  }

  /** Takes a DISCONNECT, ahead of {@link #detach}. */
  void onGoodbye(Packet.Goodbye goodbye) {
    if (goodbye.sessionExpirySeconds() != Packet.UNSET) {
      expirySeconds = goodbye.sessionExpirySeconds();
    }
    if (!goodbye.keepsWill()) {
      dropWill();
    }
  }

  boolean endsWithConnection() {
    return expirySeconds == 0;
  }

  long willWeight() {
    return Will.weigh(will);
  }

  void dropWill() {
    setWill(null);
  }

  /** The connection has ended. */
  void detach() {
    connection = null;
    subscriptions.closeFeeds();
    subscriber.detach();
    leave();
  }

  /** Starts to wait for its client, as of now unless it has been waiting since an earlier run. */
  void leave() {
    if (leftNanos == 0) {
      leftNanos = parts.context().wallNanos();
      identity.soon();
    }
    review(Math.max(0, parts.context().wallNanos() - leftNanos));
  }

  /** Ends one that is away. */
  void end() {
    cancelTimer();
    publishWill();
    subscriptions.removeAll();
    subscriber.end();
    progress.setKept(false);
    identity.setKept(false);
    sessions.remove(this);
  }

  void recall(MqttState.Session saved) {
    expirySeconds = saved.getExpirySeconds();
    leftNanos = saved.getLeft();
    will = saved.hasWill() ? Will.of(saved.getWill()) : null;
    sessions.onWillReplaced(null, will);
  }

  /** Takes its progress, once it has its subscriptions. */
  void recall(MqttState.Progress saved) {
    receipts.recall(saved);
    subscriber.recall(saved);
    subscriptions.recall(saved);
  }

  /** Does what is due after so long away, and waits for whatever is due next. */
  private void review(long awayNanos) {
    long dueSeconds = Math.min(expirySeconds, sessions.maxExpirySeconds());
    long dueNanos = dueSeconds == Packet.NEVER ? Long.MAX_VALUE : SECONDS.toNanos(dueSeconds);
    if (awayNanos >= dueNanos) {
      end();
      return;
    } else if (will != null && awayNanos >= will.delayNanos()) {
      publishWill();
    }
    long nextNanos = will == null ? dueNanos : Math.min(dueNanos, will.delayNanos());
    if (nextNanos != Long.MAX_VALUE) {
      timer = parts.timers().after(nextNanos - awayNanos, () -> review(nextNanos));
    }
  }

  private void publishWill() {
    if (will != null) {
      if (will.isAllowedBy(parts.context().gate())) {
        Message message = will.message(parts.context()::wallNanos);
        parts.inlet().add(parts.retained().fitted(message), Sender.NOBODY, null);
      }
      dropWill();
    }
  }

  private void setWill(@Nullable Will next) {
    sessions.onWillReplaced(will, next);
    will = next;
    identity.setKept(durable || will != null);
    identity.soon();
  }

  private void cancelTimer() {
    parts.timers().cancel(timer);
    timer = null;
  }

  private MqttState.Session savedIdentity() {
    MqttState.Session.Builder saved =
        MqttState.Session.newBuilder()
            .setOwner(name.owner())
            .setClientId(name.clientId())
            .setDurable(durable)
            .setExpirySeconds(expirySeconds)
            .setLeft(leftNanos);
    return (will == null ? saved : saved.setWill(will.saved())).build();
  }

  private MqttState.Progress savedProgress() {
    MqttState.Progress.Builder saved = MqttState.Progress.newBuilder();
    receipts.save(saved);
    subscriber.save(saved);
    subscriptions.save(saved);
    return saved.build();
  }
}
