package dev.sluice.broker.log;

import dev.sluice.broker.log.Log.Outcome;
import dev.sluice.broker.log.Store.Change;
import dev.sluice.proto.TooLargeException;
import it.unimi.dsi.fastutil.longs.Long2LongLinkedOpenHashMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes appends durable, a round at a time, with one write and one sync for each. It blocks, and
 * one thread calls it at a time.
 *
 * <p>Its memory moves only after a sync. A round that fails may still have reached the store, so it
 * is undone, and nothing else is stored until the undoing is durable. A crash before that can leave
 * a refused batch stored, whole and with its sequence number, at positions that nobody has seen.
 */
final class LogWriter {
  /** The publishers whose numbers stay in memory. Any other costs one read of the store. */
  static final int MAX_CACHED_PUBLISHERS = 1 << 14;

  private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);

  private final Store store;
  private final LogReader reader;
  private final Witness witness;
  private final Lapses lapses;
  private final RandomGenerator random;
  private final Map<String, Long> idByStream = new HashMap<>();
  private final Map<Long, Origin> origins = new LinkedHashMap<>();
  private final Long2LongLinkedOpenHashMap recentSequences = new Long2LongLinkedOpenHashMap();

  /** Those of the round at hand. */
  private final List<Change> newLapses = new ArrayList<>();

  // These wait for a round that succeeds.
  private final List<Change> unsavedStart;
  private final Map<String, Change> unsavedMemos = new LinkedHashMap<>();
  private final List<Round.Trim> unsavedDrops = new ArrayList<>();

  // What a failed round may have left in the store: how to undo it, and the numbers before it.
  private List<Change> undo = List.of();
  private Map<Long, Long> sequencesBeforeFailure = Map.of();

  private @Nullable String failure;

  /**
   * What a round changed, an outcome for each of its appends, and why the log cannot be written.
   */
  record Result(
      List<Origin> origins,
      List<Log.Commit> commits,
      List<Outcome> outcomes,
      @Nullable String failure) {}

  LogWriter(Disk disk, Recovery found, RandomGenerator random) {
    this.store = disk.store();
    this.reader = new LogReader(store);
    this.lapses = new Lapses(store);
    this.witness = new Witness(disk.witness(), found.brokerId);
    this.unsavedStart = new ArrayList<>(found.changes);
    this.random = random;
    found.origins.forEach(this::keep);
  }

  private void keep(Origin origin) {
    origins.put(origin.id(), origin);
    idByStream.put(origin.stream(), origin.id());
  }

  static long newId(RandomGenerator random) {
    long id;
    do {
      id = random.nextLong();
    } while (id == 0);
    return id;
  }

  /** Runs one round. Memos and drops that cannot be stored are kept for the next. */
  Result write(Round round) {
    unsavedMemos.putAll(round.memos);
    round.trims.stream().filter(trim -> trim.cause() == Log.Cause.DROP).forEach(unsavedDrops::add);
    round.lapses.forEach(lapse -> newLapses.add(Layout.lapse(lapse)));
    round.vouched.forEach(this::resume);
    Result result = write(round.appends, round.trims);
    newLapses.clear();
    if (!round.lapses.isEmpty() && failure == null) {
      try {
        lapses
            .sweep(round.lapses, round.lapsesAddedNanos)
            .forEach(id -> recentSequences.remove(id.longValue()));
      } catch (IOException | Store.Unavailable e) {
        LOG.warn(
            "The numbers of old publishers stay on disk for now: {}. Check that the disk has room",
            e.getMessage());
      }
    }
    return result;
  }

  /** The number is written with the publisher's next batch, which may fall in the next round. */
  private void resume(long publisher, long sequence) {
    try {
      cache(publisher, Math.max(sequence, storedSequence(publisher)));
    } catch (IOException e) {
      LOG.debug("The publisher's batch will meet the same fault", e);
    }
  }

  private Result write(List<Append> appends, List<Round.Trim> trims) {
    Map<Long, Long> stored = new LinkedHashMap<>();
    try {
      for (Append append : appends) {
        if (!stored.containsKey(append.publisher())) {
          stored.put(append.publisher(), storedSequence(append.publisher()));
        }
      }
      return tryWrite(appends, trims, stored);
    } catch (TooLargeException | Store.Unfit e) {
      return appends.size() > 1 || !trims.isEmpty()
          ? writeOneByOne(appends, trims)
          : new Result(
              List.of(),
              List.of(),
              List.of(new Outcome("the batch cannot be stored: " + e.getMessage())),
              failure);
    } catch (IOException | RuntimeException e) {
      return refuse(appends, stored, e);
    }
  }

  /** Keeps a batch that cannot be encoded from taking the rest of its round with it. */
  private Result writeOneByOne(List<Append> appends, List<Round.Trim> trims) {
    List<Origin> changed = new ArrayList<>(write(List.of(), trims).origins());
    List<Log.Commit> commits = new ArrayList<>();
    List<Outcome> outcomes = new ArrayList<>();
    for (Append append : appends) {
      Result one = write(List.of(append), List.of());
      changed.addAll(one.origins());
      commits.addAll(one.commits());
      outcomes.addAll(one.outcomes());
    }
    return new Result(changed, commits, outcomes, failure);
  }

  private Result tryWrite(List<Append> appends, List<Round.Trim> trims, Map<Long, Long> stored)
      throws IOException {
    Map<Long, Long> reached = new LinkedHashMap<>(stored);
    Map<String, List<Append>> byStream = new LinkedHashMap<>();
    List<Outcome> outcomes = new ArrayList<>(appends.size());
    for (Append append : appends) {
      long last = reached.getOrDefault(append.publisher(), 0L);
      if (append.sequence() == last + 1 && append.refusal() != null) {
        outcomes.add(new Outcome(append.refusal()));
        continue;
      } else if (append.sequence() == last + 1) {
        reached.put(append.publisher(), ++last);
        if (append.batch().size() > 0) {
          byStream.computeIfAbsent(append.stream(), stream -> new ArrayList<>()).add(append);
        }
      }
      outcomes.add(isAmong(append, last) ? Outcome.STORED : outOfTurn(append, last));
    }

    Draft draft = new Draft();
    draft.changes.addAll(unsavedStart);
    byStream.forEach(
        (stream, fresh) -> draft.extend(originOf(stream), !idByStream.containsKey(stream), fresh));
    reached.forEach(
        (publisher, last) -> {
          long before = stored.getOrDefault(publisher, 0L);
          if (last != before) {
            draft.moveSequence(publisher, before, last);
          }
        });
    for (Round.Trim trim : Stream.concat(unsavedDrops.stream(), trims.stream()).toList()) {
      Origin origin = draft.origins.getOrDefault(trim.origin(), origins.get(trim.origin()));
      if (origin != null) {
        draft.trim(origin, reader.trimmed(origin, trim.before(), trim.cause()));
      }
    }
    draft.changes.addAll(unsavedMemos.values());
    draft.changes.addAll(newLapses);
    if (!draft.changes.isEmpty()) {
      commit(draft, stored);
    }
    unsavedDrops.clear();
    reached.forEach(this::cache);
    return new Result(List.copyOf(draft.origins.values()), draft.commits, outcomes, failure);
  }

  private void commit(Draft draft, Map<Long, Long> stored) throws IOException {
    undoFailedRound();
    undo = draft.undo;
    sequencesBeforeFailure = stored;
    store.writeDurably(draft.changes);
    forgetUndo();
    unsavedMemos.clear();
    unsavedStart.clear();
    failure = null;
    draft.origins.values().forEach(this::keep);
    witness.record(draft.origins.values(), origins.values());
  }

  /** Refuses all but the retries of batches that an earlier round stored. */
  private Result refuse(List<Append> appends, Map<Long, Long> stored, Exception cause) {
    failure =
        cause instanceof IOException || cause instanceof Store.Unavailable
            ? cause.getMessage()
            : cause.toString();
    try {
      undoFailedRound();
    } catch (IOException e) {
      LOG.debug("The next round will try again to undo this one", e);
    }
    Outcome refused = new Outcome("the broker cannot write its log: " + failure);
    return new Result(
        List.of(),
        List.of(),
        appends.stream()
            .map(a -> isAmong(a, stored.getOrDefault(a.publisher(), 0L)) ? Outcome.STORED : refused)
            .toList(),
        failure);
  }

  private void undoFailedRound() throws IOException {
    if (!undo.isEmpty()) {
      store.writeDurably(undo);
      forgetUndo();
    }
  }

  private void forgetUndo() {
    undo = List.of();
    sequencesBeforeFailure = Map.of();
  }

  private Origin originOf(String stream) {
    Origin known = origins.get(idByStream.get(stream));
    return known != null
        ? known
        : new Origin(newId(random), stream, Lineage.NONE, Origin.Tip.EMPTY, Origin.Floor.NONE)
            .inNewEpoch(newId(random));
  }

  private long storedSequence(long publisher) throws IOException {
    if (recentSequences.containsKey(publisher)) {
      return recentSequences.get(publisher);
    }
    Long beforeFailure = sequencesBeforeFailure.get(publisher);
    return beforeFailure != null ? beforeFailure : Layout.readSequence(store, publisher);
  }

  private void cache(long publisher, long sequence) {
    recentSequences.putAndMoveToLast(publisher, sequence);
    if (recentSequences.size() > MAX_CACHED_PUBLISHERS) {
      recentSequences.removeFirstLong();
    }
  }

  private static boolean isAmong(Append append, long lastStored) {
    return append.sequence() >= 1 && append.sequence() <= lastStored;
  }

  private static Outcome outOfTurn(Append append, long lastStored) {
    return new Outcome(
        "batch %s is out of turn: this broker expects the publisher's batch %d"
            .formatted(Long.toUnsignedString(append.sequence()), lastStored + 1));
  }
}
