package dev.sluice.broker.upkeep;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.log.Log;
import dev.sluice.proto.wire.Status;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds the log to its streams' retentions and to the disk budget. At the budget the oldest
 * readings of the largest stream go; if that stream may lose none, it is refused new ones.
 */
public final class Space {
  // Shares of the budget.
  private static final double WARNING = 0.8;
  private static final double RELIEF = 0.7;
  private static final double AFTER_TRIMMING = 0.95;

  /** Streams that may lose nothing stop here, so that they cannot crowd out all others. */
  private static final double REFUSAL = 0.9;

  private final Context context;
  private final Log log;
  private final long budgetBytes;
  private final Expiry expiry;
  private final Map<String, Long> originByStream = new LinkedHashMap<>();
  private final Set<String> refusing = new HashSet<>();
  private boolean warned;
  private boolean trimming;
  private boolean failing;

  /** Starts with no retentions, and reports what the log found missing when it opened. */
  public Space(Context context, Log log) {
    this.context = context;
    this.log = log;
    this.budgetBytes = log.budgetBytes();
    this.expiry = new Expiry(context, log, this);
    log.origins().forEach(origin -> originByStream.put(origin.stream(), origin.id()));
    log.onLoss(this::onLoss);
    log.onFailure(this::onFailure);
    // Once the streams' definitions are known.
    context.loop().execute(this::enforceBudget);
  }

  /** Takes what a stream's definition says, or that it has none. */
  public void define(String stream, @Nullable Duration retention, boolean refusesWhenFull) {
    expiry.retain(stream, retention);
    if (refusesWhenFull) {
      refusing.add(stream);
    } else {
      refusing.remove(stream);
    }
  }

  /** Takes new readings. */
  public void onCommit(Log.Commit commit) {
    originByStream.put(commit.origin().stream(), commit.origin().id());
    enforceBudget();
  }

  /** Returns why a stream takes no readings now, if it does not. */
  public Optional<String> refusal(String stream) {
    boolean full =
        log.keptBytes() >= budgetBytes * REFUSAL
            && refusing.contains(stream)
            && (refusing.stream().mapToLong(this::bytesOf).sum() >= budgetBytes * REFUSAL
                || originByStream.keySet().stream().allMatch(s -> bytesOf(s) <= bytesOf(stream)));
    return full
        ? Optional.of(
            "the broker is near its disk budget of %d bytes, and '%s' has when_full = 'refuse'"
                .formatted(budgetBytes, stream))
        : Optional.empty();
  }

  /** Adds the disk's levels to a report. */
  public void report(Status.Builder status) {
    status
        .putCounters("disk_used_bytes", log.keptBytes())
        .putCounters("disk_budget_bytes", budgetBytes)
        .putCounters("disk_failing", failing ? 1 : 0);
  }

  @Nullable Long originOf(String stream) {
    return originByStream.get(stream);
  }

  private long bytesOf(String stream) {
    Long origin = originOf(stream);
    return origin == null ? 0 : log.keptBytes(origin);
  }

  private void enforceBudget() {
    long kept = log.keptBytes();
    if (warned ? kept < budgetBytes * RELIEF : kept >= budgetBytes * WARNING) {
      warned = !warned;
      String message =
          "The log takes %.0f%% of its disk budget".formatted(100.0 * kept / budgetBytes);
      context.report(
          new Event(warned ? Event.Kind.DISK_WARNING : Event.Kind.DISK_RECOVERED, "budget", message)
              .with("used_bytes", kept)
              .with("budget_bytes", budgetBytes));
    }
    if (kept > budgetBytes && !trimming && !failing) {
      originByStream.entrySet().stream()
          .filter(each -> !refusing.contains(each.getKey()) && log.keptBytes(each.getValue()) > 0)
          .max(Comparator.comparingLong(each -> log.keptBytes(each.getValue())))
          .ifPresent(largest -> makeRoom(largest.getValue(), largest.getKey()));
    }
  }

  private void makeRoom(long origin, String stream) {
    trimming = true;
    long before = log.keptBytes();
    long excess = before - (long) (budgetBytes * AFTER_TRIMMING);
    // Half at most, since by then another stream may be the largest.
    long keep = Math.max(log.keptBytes(origin) - excess, log.keptBytes(origin) / 2);
    log.seekNewest(
        origin,
        keep,
        position -> {
          context.count(Counter.DISK_BUDGET_TRIMS);
          trim(origin, stream, position, Log.Cause.DISK_BUDGET, Event.Kind.RANGE_LOST);
          log.whenRemembered(
              stored -> {
                trimming = false;
                if (log.keptBytes() < before) {
                  enforceBudget();
                }
              });
        });
  }

  void trim(long origin, String stream, long to, Log.Cause cause, Event.Kind kind) {
    long from = log.floor(origin);
    if (from < to) {
      log.trim(origin, to, cause);
      log.whenRemembered(
          stored -> {
            if (stored) {
              reportGone(kind, stream, from, to, cause.reason());
            }
          });
    }
  }

  private void onLoss(Log.Loss loss) {
    reportGone(Event.Kind.RANGE_LOST, loss.stream(), loss.from(), loss.to(), loss.reason());
  }

  private void reportGone(Event.Kind kind, String stream, long from, long to, String reason) {
    String message =
        "Readings %d to %d of '%s' are gone: %s".formatted(from, to - 1, stream, reason);
    context.report(new Event(kind, stream, message).with("first", from).with("last", to - 1));
  }

  private void onFailure(Optional<String> reason) {
    failing = reason.isPresent();
    context.report(
        reason
            .map(why -> new Event(Event.Kind.DISK_WARNING, "log", "Publishes are refused: " + why))
            .orElse(new Event(Event.Kind.DISK_RECOVERED, "log", "The log can be written again")));
  }
}
