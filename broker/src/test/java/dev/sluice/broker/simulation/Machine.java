package dev.sluice.broker.simulation;

import dev.sluice.broker.access.Account;
import dev.sluice.broker.access.Gate;
import dev.sluice.broker.access.Identity;
import dev.sluice.broker.access.Revocation;
import dev.sluice.broker.core.Core;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Limits;
import dev.sluice.broker.edge.Peer;
import dev.sluice.broker.edge.Transport;
import dev.sluice.broker.join.gather.JoinOptions;
import dev.sluice.broker.log.Disk;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.MemoryFile;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.log.StoredLog;
import dev.sluice.broker.mqtt.packet.Packet;
import dev.sluice.broker.mqtt.session.Server;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.proto.Effort;
import dev.sluice.proto.wire.Status;
import dev.sluice.readings.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** A site: the real core and log, on a simulated clock, disk and network. */
final class Machine {
  private static final Duration LONGEST_DISK_WAIT = Duration.ofMillis(30);
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  private record Uplink(Machine to, Cable cable, Peer peer) {}

  final String name;

  /** Takes effect at the next start. */
  JoinOptions joins = JoinOptions.DEFAULT;

  /** Takes effect at the next start. With one, it needs an authority too. */
  Identity.Broker certificate;

  /** Takes effect at the next start. Makes the core of one that does not stand alone. */
  BiFunction<Context, Log, Core> cores;

  Authority authority;

  private Gate gate;
  private List<Account> accounts = List.of();
  private final Timeline timeline;
  private final Limits limits;
  private final List<Uplink> uplinks = new ArrayList<>();
  private final List<Consumer<Log>> startListeners = new ArrayList<>();
  private MemoryStore disk = new MemoryStore();
  private MemoryFile witness = new MemoryFile();
  long maxSessionExpirySeconds = Packet.NEVER;
  long budgetBytes = Long.MAX_VALUE;
  Duration syncInterval = Duration.ZERO;
  private Life life;
  private Core core;
  private long clockErrorNanos;
  private boolean failsAtNextSync;

  Machine(String name, Timeline timeline, Limits limits) {
    this.name = name;
    this.timeline = timeline;
    this.limits = limits;
  }

  void onStart(Consumer<Log> listener) {
    startListeners.add(listener);
  }

  /** Has this broker dial another, now and after each start. */
  void dial(Machine to, Cable cable, Peer peer) {
    uplinks.add(new Uplink(to, cable, peer));
    if (isUp()) {
      dial(uplinks.get(uplinks.size() - 1));
    }
  }

  private void dial(Uplink uplink) {
    Life from = life;
    core.dial(
        uplink.peer,
        (host, port, accept, onFailed) ->
            uplink.to.connect(from, uplink.cable, Effort.SMALL, accept, onFailed));
  }

  /** Opens a connection to this broker. */
  void connect(
      Life from,
      Cable cable,
      Effort effort,
      Function<Transport, Transport.Listener> accept,
      Consumer<String> onFailed) {
    from.after(
        2 * cable.latencyNanos,
        () -> {
          if (cable.isDark()) {
            from.schedule(CONNECT_TIMEOUT, () -> onFailed.accept("timed out"));
          } else if (isUp()) {
            Socket.End here = new Socket.End(life, transport -> accept(transport, from));
            Socket.connect(timeline, cable, effort, new Socket.End(from, accept), here);
          } else {
            onFailed.accept("connection refused");
          }
        });
  }

  private Transport.Listener accept(Transport transport, Life from) {
    boolean isClient = certificate != null && from.certificate == null;
    return isClient ? core.accept(transport, from.principal) : core.accept(transport);
  }

  /** Hands the running broker a revocation, as a file in its folder of credentials does. */
  void learn(Revocation revocation) {
    var unused = gate.learn(revocation.signed());
  }

  /** Replaces its accounts, now and at each start, as a file in its folder of credentials does. */
  void setAccounts(List<Account> all) {
    accounts = all;
    gate.setAccounts(all);
  }

  boolean isEdge() {
    return certificate != null && !certificate.backbone();
  }

  boolean isUp() {
    return life != null && life.isAlive();
  }

  void start() {
    failsAtNextSync = false;
    if (isUp()) {
      return;
    }
    life = new Life(timeline, clockErrorNanos);
    disk.beforeSync(
        () -> {
          if (failsAtNextSync) {
            crash(false);
          }
        });
    try {
      Log log =
          StoredLog.open(
              new Disk(disk, witness, budgetBytes, syncInterval),
              life,
              life.thread(LONGEST_DISK_WAIT),
              life.pool(LONGEST_DISK_WAIT),
              timeline.random);
      startListeners.forEach(listener -> listener.accept(log));
      Context context =
          new Context(life, life.pool(LONGEST_DISK_WAIT), timeline.random.split(), limits);
      if (certificate != null) {
        life.certificate = certificate;
        gate =
            Gate.guarded(
                certificate, () -> Values.instant(log.clock().nowNanos()), authority::verify);
        gate.renew(certificate, authority.ends);
        gate.setAccounts(accounts);
        context.setGate(gate);
      }
      core = cores == null ? newCore(context, log) : cores.apply(context, log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    uplinks.forEach(this::dial);
  }

  Core newCore(Context context, Log log) {
    return new Core(
        name, context, log, new Scratch(MemoryStore::new), joins, maxSessionExpirySeconds);
  }

  /** Kills the broker, and loses what its disk had not synced. */
  void crash(boolean goodbye) {
    if (isUp()) {
      life.kill(goodbye);
      disk = disk.crash(timeline.random);
      witness = goodbye || timeline.random.nextBoolean() ? witness.copy() : new MemoryFile();
    }
  }

  /** Cuts the power between the next write and its sync. */
  void crashAtNextSync() {
    failsAtNextSync = true;
  }

  MemoryStore backUp() {
    return disk.copy();
  }

  /** Swaps the disk of a broker that is down. */
  void restore(MemoryStore backup) {
    disk = backup.copy();
    witness = new MemoryFile();
  }

  /** Swaps the store alone, as when the end of its write-ahead log is spoilt. */
  void loseAllSince(MemoryStore backup) {
    disk = backup.copy();
  }

  MemoryStore disk() {
    return disk;
  }

  void setClockError(Duration error) {
    clockErrorNanos = error.toNanos();
    if (life != null) {
      life.setClockError(clockErrorNanos);
    }
  }

  Server mqtt() {
    return core.mqtt();
  }

  Core core() {
    return core;
  }

  Life life() {
    return life;
  }

  Gate gate() {
    return gate;
  }

  Status status() {
    return core.status();
  }

  long counter(String counter) {
    return status().getCountersOrThrow(counter);
  }

  /** Returns the most bytes that wait on any one of its connections. */
  long longestQueue() {
    long longest = 0;
    for (int i = 0; isUp() && i < life.sockets.size(); i++) {
      longest = Math.max(longest, life.sockets.get(i).queuedBytes());
    }
    return longest;
  }
}
