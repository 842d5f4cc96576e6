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
  private final RandomGenerator random;
  private final Map<String, Origin> originByStream = new HashMap<>();
  private final Long2LongLinkedOpenHashMap recentSequences = new Long2LongLinkedOpenHashMap();
  private final Map<String, Change> unsavedMemos = new LinkedHashMap<>();

  // What a failed round may have left in the store: how to undo it, and the numbers before it.
  private List<Change> undo = List.of();
  private Map<Long, Long> sequencesBeforeFailure = Map.of();

  private boolean failing;

  /** What a round committed, and an outcome for each of its appends. */
  record Result(List<Log.Commit> commits, List<Outcome> outcomes) {}

  LogWriter(Store store, List<Origin> origins, RandomGenerator random) {
    this.store = store;
    this.random = random;
    origins.forEach(origin -> originByStream.put(origin.stream(), origin));
  }

  static long newId(RandomGenerator random) {
    long id;
    do {
      id = random.nextLong();
    } while (id == 0);
    return id;
  }

  /** Runs one round. Memos that cannot be stored are kept for the next. */
  Result write(List<Append> appends, Map<String, Change> memos) {
    unsavedMemos.putAll(memos);
    Map<Long, Long> stored = new LinkedHashMap<>();
    try {
      for (Append append : appends) {
        if (!stored.containsKey(append.publisher())) {
          stored.put(append.publisher(), storedSequence(append.publisher()));
        }
      }
      return tryWrite(appends, stored);
    } catch (TooLargeException e) {
      return appends.size() > 1
          ? writeOneByOne(appends)
          : new Result(
              List.of(), List.of(new Outcome("the batch cannot be stored: " + e.getMessage())));
    } catch (IOException | RuntimeException e) {
      return refuse(appends, stored, e);
    }
  }

  boolean hasSavedMemos() {
    return unsavedMemos.isEmpty();
  }

  /** Keeps a batch that cannot be encoded from taking the rest of its round with it. */
  private Result writeOneByOne(List<Append> appends) {
    Result all = new Result(new ArrayList<>(), new ArrayList<>());
    for (Append append : appends) {
      Result one = write(List.of(append), Map.of());
      all.commits().addAll(one.commits());
      all.outcomes().addAll(one.outcomes());
    }
    return all;
  }

  private Result tryWrite(List<Append> appends, Map<Long, Long> stored) throws IOException {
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
    byStream.forEach((stream, fresh) -> draft.extend(originOf(stream), fresh));
    reached.forEach(
        (publisher, last) -> {
          long before = stored.getOrDefault(publisher, 0L);
          if (last != before) {
            draft.moveSequence(publisher, before, last);
          }
        });
    draft.changes.addAll(unsavedMemos.values());
    if (!draft.changes.isEmpty()) {
      commit(draft, stored);
    }
    reached.forEach(this::cache);
    return new Result(draft.commits, outcomes);
  }

  private void commit(Draft draft, Map<Long, Long> stored) throws IOException {
    undoFailedRound();
    undo = draft.undo;
    sequencesBeforeFailure = stored;
    store.write(draft.changes);
    store.sync();
    forgetUndo();
    unsavedMemos.clear();
    draft.origins.forEach(origin -> originByStream.put(origin.stream(), origin));
    if (failing) {
      LOG.info("The log can be written again");
      failing = false;
    }
  }

  /** Refuses all but the retries of batches that an earlier round stored. */
  private Result refuse(List<Append> appends, Map<Long, Long> stored, Exception cause) {
    String reason = cause instanceof IOException ? cause.getMessage() : cause.toString();
    if (!failing) {
      LOG.error("The log cannot be written, so publishes are refused: {}", reason);
      failing = true;
    }
    try {
      undoFailedRound();
    } catch (IOException e) {
      LOG.debug("The next round will try again to undo this one", e);
    }
    Outcome refused = new Outcome("the broker cannot write its log: " + reason);
    return new Result(
        List.of(),
        appends.stream()
            .map(a -> isAmong(a, stored.getOrDefault(a.publisher(), 0L)) ? Outcome.STORED : refused)
            .toList());
  }

  private void undoFailedRound() throws IOException {
    if (!undo.isEmpty()) {
      store.write(undo);
      store.sync();
      forgetUndo();
    }
  }

  private void forgetUndo() {
    undo = List.of();
    sequencesBeforeFailure = Map.of();
  }

  private Origin originOf(String stream) {
    Origin known = originByStream.get(stream);
    return known != null
        ? known
        : new Origin(newId(random), stream, Lineage.NONE, Origin.Tip.EMPTY)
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
