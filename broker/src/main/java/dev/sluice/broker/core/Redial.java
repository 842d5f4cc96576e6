package dev.sluice.broker.core;

import dev.sluice.broker.edge.Dialler;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.link.Connection;
import dev.sluice.broker.link.Link;
import dev.sluice.proto.wire.Caps;
import dev.sluice.proto.wire.Frame;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Dials one peer until it answers, and again whenever the link drops. The wait is a tenth of the
 * time that the link has been down, so a restart is noticed at once and a long outage costs little.
 */
final class Redial {
  private static final Logger LOGGER = LoggerFactory.getLogger(Redial.class);
  private static final long SHORTEST_WAIT_NANOS = Duration.ofMillis(100).toNanos();
  private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(30).toNanos();
  private static final int DOWNTIME_PER_WAIT = 10;

  /** A link that drops sooner than this does not count as having been up. */
  private static final Duration STABLE = Duration.ofSeconds(2);

  private final Core core;
  private final Peer peer;
  private final Dialler dialler;
  private final @Nullable Quota quota;
  private long countedBytes;
  private long downSinceNanos;
  private long linkedNanos;
  private boolean linked;
  private boolean ended;
  private @Nullable Transport latest;
  private String lastReason = "";

  Redial(Core core, Peer peer, Dialler dialler, @Nullable Quota quota) {
    this.quota = quota;
    this.core = core;
    this.peer = peer;
    this.dialler = dialler;
    this.downSinceNanos = core.context.loop().nanos();
  }

  Peer peer() {
    return peer;
  }

  void dial() {
    countedBytes = 0;
    if (core.isStopped() || ended) {
      return;
    } else if (quota != null && !quota.spend(0) && quota.isSpent()) {
      onFailed(quota.whySpent());
    } else {
      dialler.dial(peer.host(), peer.port(), this::onConnected, this::onFailed);
    }
  }

  private Door onConnected(Transport transport) {
    latest = transport;
    Door door = new Door(core, transport, this);
    if (ended) {
      transport.close();
    }
    return door;
  }

  /** Closes the link, and dials no more. */
  void end() {
    ended = true;
    if (latest != null) {
      latest.close();
    }
  }

  /** Tells both ends of a link its caps, if it has any. */
  void cap(Link link) {
    Caps.Builder caps = Caps.newBuilder().setBytesPerSecond(peer.bytesPerSecond());
    if (quota != null) {
      quota.describe(caps);
    }
    if (quota != null || peer.bytesPerSecond() > 0) {
      link.send(Frame.newBuilder().setCaps(caps));
      link.setCaps(caps.build());
    }
  }

  /** Charges the budget with what has crossed since the last call, and closes a link past it. */
  void charge(Connection connection, @Nullable Link link) {
    if (quota == null) {
      return;
    }
    long total = connection.bytes();
    boolean renewed = quota.spend(total - countedBytes);
    countedBytes = total;
    if (!connection.isOpen()) {
      quota.save();
    } else if (quota.isSpent()) {
      connection.refuse(quota.whySpent());
    } else if (renewed && link != null) {
      cap(link);
    }
  }

  void onLinked() {
    linked = true;
    linkedNanos = core.context.loop().nanos();
    lastReason = "";
  }

  void onFailed(String reason) {
    if (linked && core.context.since(linkedNanos).compareTo(STABLE) >= 0) {
      downSinceNanos = core.context.loop().nanos();
    } else if (!linked && !reason.equals(lastReason) && !core.isStopped() && !ended) {
      LOGGER.warn(
          "Cannot link to {}, and will keep trying: {}. If this lasts, check --peer and that broker",
          peer,
          reason);
      lastReason = reason;
    }
    linked = false;
    long wait = core.context.since(downSinceNanos).toNanos() / DOWNTIME_PER_WAIT;
    wait = Math.max(SHORTEST_WAIT_NANOS, Math.min(wait, LONGEST_WAIT_NANOS));
    long jittered = core.context.random().nextLong(wait / 2, wait);
    core.context.loop().schedule(Duration.ofNanos(jittered), this::dial);
  }
}
