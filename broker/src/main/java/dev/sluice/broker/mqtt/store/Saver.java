package dev.sluice.broker.mqtt.store;

import com.google.protobuf.MessageLite;
import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.log.Log;
import dev.sluice.proto.wire.MqttState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the server's state beside the log, by checkpoint and redo.
 *
 * <p>What the log cannot tell again, such as a subscription or a packet identifier, is saved
 * <em>soon</em>: at the end of the turn, all in one atomic write that shares the log's sync. The
 * client hears of it only after that. What follows from the log, such as the messages that an
 * absent session lacks, is saved <em>later</em>, at a checkpoint. A start goes over the log from
 * the last checkpoint, and so finds it again.
 *
 * <p>Saves are numbered, and a <em>ticket</em> is the number of the save that will hold a change.
 */
public final class Saver {
  /** The ticket of a change that needs no saving. */
  public static final long NO_TICKET = 0;

  private static final Duration CHECKPOINT_DELAY = Duration.ofMillis(250);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  /** The most messages, by weight, that a start should have to go over. */
  private static final long REDO_BYTES = 8 << 20;

  /** Gives a record as it stands when it is saved; null removes it. */
  public interface Content extends Supplier<@Nullable MessageLite> {}

  private final Log log;
  private final Journal journal;
  private final Inlet inlet;
  private final Chore save;
  private final Chore checkpoint;
  private final Chore retry;
  private final Map<String, Content> urgent = new LinkedHashMap<>();
  private final Map<String, Content> lazy = new LinkedHashMap<>();
  private Set<Runnable> waiters = new LinkedHashSet<>();
  private long checkpointPosition;
  private long redoBytes;
  private long nextTicket = 1;
  private long triedTicket;
  private long durableTicket;

  /** Goes on from the checkpoint at which the journal stands. */
  public Saver(Loop loop, Log log, Journal journal, Inlet inlet) {
    this.log = log;
    this.journal = journal;
    this.inlet = inlet;
    this.save = new Chore(loop, this::saveUrgent);
    this.checkpoint = new Chore(loop, this::checkpoint);
    this.retry = new Chore(loop, this::save);
    this.checkpointPosition = journal.position();
  }

  /** Saves a record at the end of this turn, and returns the ticket. */
  public long soon(String key, Content content) {
    lazy.remove(key);
    urgent.put(key, content);
    save.soon();
    return nextTicket;
  }

  /** Removes a record at the end of this turn. */
  public void remove(String key) {
    soon(key, () -> null);
  }

  /** Saves a record at the next checkpoint. */
  public void later(String key, Content content) {
    lazy.put(key, content);
    checkpoint.after(CHECKPOINT_DELAY);
  }

  /** Returns a ticket for all that has been asked to be saved soon. */
  public long latestTicket() {
    return urgent.isEmpty() ? nextTicket - 1 : nextTicket;
  }

  /** Returns whether a save is on disk. */
  public boolean isDurable(long ticket) {
    return ticket <= durableTicket;
  }

  /** Returns whether a save is on disk or has failed for now. A full disk stops only QoS 2. */
  public boolean wasTried(long ticket) {
    return ticket <= triedTicket;
  }

  /** Runs a task once, however often it is given, after the next save has been tried. */
  public void afterNext(Runnable task) {
    waiters.add(task);
  }

  /** Runs a task once all that was to be saved soon has been tried, which may be at once. */
  public void whenAllTried(Runnable task) {
    whenTried(latestTicket(), task);
  }

  /** Takes note of messages that all the state now accounts for. */
  public void onApplied(long weight) {
    redoBytes += weight;
    if (redoBytes > REDO_BYTES) {
      checkpoint();
    }
  }

  /** Saves all that has changed, so that a start need go over nothing before the present. */
  public void checkpoint() {
    if (!lazy.isEmpty() || !urgent.isEmpty() || redoBytes > 0) {
      urgent.putAll(lazy);
      lazy.clear();
      save();
    }
  }

  private void whenTried(long ticket, Runnable task) {
    if (wasTried(ticket)) {
      task.run();
    } else {
      afterNext(() -> whenTried(ticket, task));
    }
  }

  private void saveUrgent() {
    if (!urgent.isEmpty()) {
      save();
    }
  }

  private void save() {
    // A will leaves its session's record no sooner than it enters the log.
    inlet.flush();
    if (lazy.isEmpty()) {
      checkpointPosition = journal.position();
      redoBytes = 0;
    }
    Map<String, byte @Nullable []> records = new LinkedHashMap<>();
    urgent.forEach(
        (key, content) -> {
          MessageLite record = content.get();
          records.put(key, record == null ? null : record.toByteArray());
        });
    urgent.clear();
    MqttState.Checkpoint.Builder mark =
        MqttState.Checkpoint.newBuilder()
            .setFormat(Records.FORMAT_VERSION)
            .setOrigin(journal.origin())
            .setPosition(checkpointPosition);
    records.put(Records.CHECKPOINT, mark.build().toByteArray());
    long ticket = nextTicket++;
    log.rememberAll(records);
    log.whenRemembered(stored -> onTried(ticket, stored));
  }

  private void onTried(long ticket, boolean stored) {
    triedTicket = ticket;
    if (stored) {
      durableTicket = ticket;
    } else {
      // The log keeps what it could not write, and tries again with whatever comes next.
      retry.after(RETRY_DELAY);
    }
    Set<Runnable> woken = waiters;
    waiters = new LinkedHashSet<>();
    woken.forEach(Runnable::run);
  }
}
