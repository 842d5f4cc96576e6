package dev.sluice.broker.mqtt.store;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.topic.Messages;
import dev.sluice.readings.Batch;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * The server's view of the log of messages: how far its state has come, and reads of what lies
 * behind. Reads take turns, so thousands of sessions that return at once hold few batches in
 * memory.
 */
public final class Journal {
  private static final int MAX_READS = 4;
  private static final int MAX_RECENT = 8;
  private static final Log.Wanted WHOLE_MESSAGES = new Log.Wanted(column -> true, false);

  private final Context context;
  private final Log log;
  private final Queue<Runnable> queued = new ArrayDeque<>();

  /** The latest reads, kept only while others wait: those who lack the same share its payloads. */
  private final Queue<Log.Range> recent = new ArrayDeque<>();

  private int reads;
  private long origin;
  private long head;
  private long position;

  /** Finds the log of messages, if there is one yet, and stands at its start. */
  public Journal(Context context, Log log) {
    this.context = context;
    this.log = log;
    log.origins().stream()
        .filter(each -> each.stream().equals(Messages.STREAM))
        .forEach(this::grow);
  }

  /** Takes the log's new state. */
  public void grow(Log.OriginState state) {
    origin = state.id();
    head = state.head();
  }

  /** Returns the log's id, or 0 before its first message. */
  long origin() {
    return origin;
  }

  /** Returns the position after the last message that is stored. */
  public long head() {
    return head;
  }

  /** Returns the first position that sessions and retained values do not account for. */
  public long position() {
    return position;
  }

  /** Notes that they account for all before a position. */
  public void advanceTo(long next) {
    position = next;
  }

  /** Reads from a position on, as {@link Log#read} does. */
  public void read(long from, long to, Consumer<Log.Range> done) {
    queued.add(() -> start(from, to, done));
    startReads();
  }

  private void startReads() {
    while (reads < MAX_READS && !queued.isEmpty()) {
      reads++;
      queued.remove().run();
    }
  }

  private void start(long from, long to, Consumer<Log.Range> done) {
    for (Log.Range had : recent) {
      if (had.from() <= from && from < had.to()) {
        long end = Math.min(to, had.to());
        Batch part = had.batch().slice((int) (from - had.from()), (int) (end - had.from()));
        context.loop().execute(() -> finish(new Log.Range(from, end, part, null), done));
        return;
      }
    }
    context.count(Counter.LOG_READS);
    log.read(
        origin,
        from,
        to,
        WHOLE_MESSAGES,
        range -> {
          if (range.batch().size() > 0 && recent.add(range) && recent.size() > MAX_RECENT) {
            recent.remove();
          }
          finish(range, done);
        });
  }

  private void finish(Log.Range range, Consumer<Log.Range> done) {
    reads--;
    startReads();
    if (reads == 0) {
      recent.clear();
    }
    done.accept(range);
  }
}
