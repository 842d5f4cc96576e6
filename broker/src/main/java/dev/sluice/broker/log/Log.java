package dev.sluice.broker.log;

import dev.sluice.proto.wire.Membership;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A broker's origins. A position counts an origin's readings from 0.
 *
 * <p>Every method is called on the core's loop and returns without waiting for the disk. Every
 * callback runs later on that loop. Nothing is shown, read or acknowledged before it is durable.
 */
public interface Log {
  /** Returns the random id, never 0, that this log was given when it was first made. */
  long brokerId();

  /** Returns how the log belongs to a site of several brokers, if it does. */
  default Membership membership() {
    return Membership.getDefaultInstance();
  }

  /** Returns the origins as they stood when the log was opened, each in a new epoch. */
  List<OriginState> origins();

  /** Returns the clock that gives readings their arrival. */
  ArrivalClock clock();

  /** Returns what had been remembered when the log was opened. */
  Map<String, byte[]> remembered();

  /** Returns what of that has keys with a prefix, by the rest of those keys and in their order. */
  default Map<String, byte[]> remembered(String prefix) {
    Map<String, byte[]> found = new TreeMap<>();
    remembered()
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                found.put(key.substring(prefix.length()), value);
              }
            });
    return found;
  }

  /** Stores a small value for the next start, or with null removes it. */
  void remember(String key, byte @Nullable [] value);

  /** Remembers several values in one write, so that a crash keeps all of them or none. */
  void rememberAll(Map<String, byte @Nullable []> values);

  /** Tells whether all that has been remembered or trimmed is on disk, once that has been tried. */
  void whenRemembered(Consumer<Boolean> done);

  /** Syncs what waits, whatever the sync interval, and runs {@code done} after its outcomes. */
  void drain(Runnable done);

  /** Names who hears of damage: at once of what the opening found, then of what reads meet. */
  void onLoss(Consumer<Loss> listener);

  /** Names who hears why the log cannot be written, and with no reason that it can again. */
  void onFailure(Consumer<Optional<String>> listener);

  /** Adds a listener for the id of each origin whose floor has risen. */
  void onTrim(LongConsumer listener);

  /** Removes an origin's readings before a position that a seek has found. */
  void trim(long origin, long before, Cause cause);

  /** Returns the position before which an origin's readings have been removed. */
  long floor(long origin);

  /** Returns what the readings should take at most. It is for the caller to trim them. */
  long budgetBytes();

  /** Returns what the readings take, as stored. */
  long keptBytes();

  /** Returns what one origin's readings take, as stored. */
  long keptBytes(long origin);

  /** Names who hears of commits. A commit comes before the outcomes of the appends in it. */
  void onCommit(Consumer<Commit> listener);

  /** Names who hears of an origin that the log has no more. One on a disk never ends. */
  default void onWithdrawal(Consumer<OriginState> listener) {}

  /**
   * Runs a task, perhaps at once, when all of a stream that had been stored before this call has
   * been shown in commits. That takes time only where others can write to the same log.
   */
  default void whenCurrent(String stream, Runnable task) {
    task.run();
  }

  /** Returns why a stream that others store may not be read for now, if so. Its reads wait. */
  default Optional<String> denial(String stream) {
    return Optional.empty();
  }

  /**
   * Returns how long its oldest append has waited, if writes may hang for longer than a window's
   * grace. Readings that arrived since then may be yet to show.
   */
  default Duration delay() {
    return Duration.ZERO;
  }

  /**
   * Stores a publisher's batch, unless that sequence number is stored already, and makes the
   * stream's origin if it has none. Outcomes come in the order of the calls. After a batch is
   * refused, so are the publisher's later ones, until that batch is stored.
   */
  void append(String stream, long publisher, long sequence, Batch batch, Consumer<Outcome> done);

  /**
   * Takes a batch's turn, and refuses it for a reason. If it is the retry of one that was stored
   * before that reason held, its outcome says that it is stored.
   */
  void refuse(String stream, long publisher, long sequence, String reason, Consumer<Outcome> done);

  /** Lets a publisher's sequence number go, no sooner than after a time. */
  void forgetPublisher(long publisher, Duration after);

  /**
   * Takes a publisher's word that its batches before this one are stored, in case the log has
   * forgotten it. The call that appends or refuses this batch comes next.
   */
  void resumePublisher(long publisher, long sequence);

  /**
   * Hears that a publisher gives that word with its next batch. Only a log that passes batches on,
   * to one that may have forgotten the publisher, has use for it.
   */
  default void noteFollowsStored(long publisher) {}

  /**
   * Reads a range that starts at {@code from} and ends after it, at {@code to} or sooner, so that
   * it weighs about a full batch. {@code to} is not past the head.
   */
  void read(long origin, long from, long to, Wanted wanted, Consumer<Range> done);

  /** Finds the first reading that arrived at most this long ago; else the head. */
  void seekAge(long origin, long ageNanos, LongConsumer done);

  /** Finds a position, as late as is cheap, before which no {@code @time} is this or later. */
  void seekTime(long origin, long timeNanos, LongConsumer done);

  /** Finds the first position from which the readings take at most so many bytes. */
  void seekNewest(long origin, long bytes, LongConsumer done);

  /** Why readings were removed. The order is part of the stored format. */
  enum Cause {
    /** They count as never published, so nobody lacks them. */
    DROP("the stream was dropped"),
    RETENTION("they expired under the stream's retention"),
    DISK_BUDGET("they expired when the broker reached its disk budget");

    private final String reason;

    Cause(String reason) {
      this.reason = reason;
    }

    public String reason() {
      return reason;
    }
  }

  /** Readings of a stream that the store no longer has, from a position up to another. */
  record Loss(String stream, long from, long to, String reason) {}

  /** An origin: its head is the position of the next reading, and its bytes are as stored. */
  record OriginState(long id, String stream, Lineage lineage, long head, long storedBytes) {}

  /** New readings, with their times and positions, that end at the origin's head. */
  record Commit(OriginState origin, Batch batch) {}

  /**
   * How an append ended: stored, or refused for a reason.
   *
   * @param inDoubt the log has given up, and the batch may be stored all the same; only a retry can
   *     tell
   */
  record Outcome(@Nullable String refusal, boolean inDoubt) {
    /** The batch is on disk. */
    public static final Outcome STORED = new Outcome(null);

    /** Makes an outcome that is certain. */
    public Outcome(@Nullable String refusal) {
      this(refusal, false);
    }
  }

  /** The columns that a read needs. The predicate is safe to call on any thread. */
  record Wanted(Predicate<String> fields, boolean times) {}

  /** The readings from {@code from} up to {@code to}, with positions; or none, and why. */
  record Range(long from, long to, Batch batch, @Nullable String lost) {
    static Range without(long from, long to, @Nullable String lost) {
      return new Range(from, to, Batch.EMPTY, lost);
    }
  }
}
