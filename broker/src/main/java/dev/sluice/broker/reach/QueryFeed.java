package dev.sluice.broker.reach;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.front.LocalClient;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.session.Feed;
import dev.sluice.broker.mqtt.store.Message;
import dev.sluice.client.session.Event;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Notice;
import dev.sluice.proto.wire.ReachCursor;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Feeds an MQTT subscription from a query.
 *
 * <ul>
 *   <li>OPENING, with its rows held back, until the query is in force. So whatever is published
 *       after the SUBACK arrives. One that resumes has a start already, and waits only to be
 *       accepted.
 *   <li>OPEN: rows go to the sink while it is ready, each chunk with the cursor that follows it.
 *   <li>CLOSED, from either.
 * </ul>
 */
abstract class QueryFeed implements Feed {
  static final int CURSOR_VERSION = 1;

  /** A link may be dead and not yet known to be, and clients do not wait long for a SUBACK. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final int MAX_CHUNK_MESSAGES = 1024;
  private static final int MAX_CHUNK_BYTES = 256 << 10;

  private enum State {
    OPENING,
    OPEN,
    CLOSED
  }

  final Context context;
  private final OpenFeeds all;
  private final Sink sink;
  private final LocalClient client;
  private dev.sluice.broker.front.@Nullable Feed query;
  private State state = State.OPENING;
  private Cursor saved = Cursor.getDefaultInstance();

  QueryFeed(OpenFeeds all, Request request, Sink sink) {
    this.all = all;
    this.context = all.front.context();
    this.sink = sink;
    this.client =
        all.front.connect(request.principal(), "mqtt", reason -> end(Reason.SERVER_BUSY, reason));
  }

  /** Returns the message for a row, unless it can have none. */
  abstract Optional<Message> messageOf(Batch rows, int row);

  /** Adds what it keeps besides the query's cursor. */
  void save(ReachCursor.Builder cursor) {}

  /** Hears that it is open, or that the sink is ready again. */
  void onReady() {}

  /** Hears that a site has lost some of the query's rows. */
  void onLoss() {}

  /** Returns whether a row must wait although the sink is ready. It then calls {@link #resume}. */
  boolean holds(Batch rows, int row) {
    return false;
  }

  final Feed start(String sql, ReachCursor from) {
    Subscribe.Builder request = Subscribe.newBuilder().addQueries(sql).setCursor(from.getQuery());
    query = client.subscribe(request, new Listener(sql, from.hasQuery()));
    return this;
  }

  /** Returns the cursor of the rows that the sink has had. */
  final Cursor position() {
    return requireNonNull(query).cursor();
  }

  final boolean isReady() {
    return state == State.OPEN && sink.isReady();
  }

  final void send(List<Message> messages, boolean retainedValues) {
    sink.onMessages(messages, retainedValues, cursor());
  }

  final void saveIfMoved() {
    if (isReady() && !position().equals(saved)) {
      send(List.of(), false);
    }
  }

  @Override
  public final void resume() {
    if (state == State.OPEN) {
      setFlowing(true);
      onReady();
    }
  }

  @Override
  public void close() {
    state = State.CLOSED;
    all.remove(this);
    client.close();
  }

  private void setFlowing(boolean flowing) {
    requireNonNull(query).setPaused(!flowing);
    // While it opens, it must go on reading to hear that it is in force.
    client.setReading(flowing || state == State.OPENING);
  }

  private byte[] cursor() {
    saved = position();
    ReachCursor.Builder cursor =
        ReachCursor.newBuilder().setVersion(CURSOR_VERSION).setQuery(saved);
    save(cursor);
    return cursor.build().toByteArray();
  }

  private void open() {
    if (state == State.OPENING) {
      state = State.OPEN;
      all.add(this);
      sink.onOpened(cursor());
      resume();
    }
  }

  private void end(Reason reason, String text) {
    if (state != State.CLOSED) {
      close();
      sink.onRefused(reason, text);
    }
  }

  private final class Listener implements dev.sluice.broker.front.Feed.Listener {
    private final String sql;
    private final boolean resumes;

    Listener(String sql, boolean resumes) {
      this.sql = sql;
      this.resumes = resumes;
    }

    @Override
    public void onAccepted() {
      if (resumes) {
        open();
      } else {
        requireNonNull(query).whenInForce(() -> context.loop().execute(QueryFeed.this::open));
        context.loop().schedule(PATIENCE, this::stopWaiting);
      }
    }

    /**
     * A site that answers late would start the query at its head, and so skip what was published
     * after the SUBACK. A query that resumes starts there by its age.
     */
    private void stopWaiting() {
      if (state == State.OPENING && client.isOpen()) {
        ReachCursor from = ReachCursor.newBuilder().setQuery(position()).build();
        requireNonNull(query).cancel();
        start(sql, from);
      }
    }

    @Override
    public void onRows(Event.Rows rows) {
      int first = rows.dealt();
      List<Message> chunk = isReady() ? take(rows) : List.of();
      if (rows.dealt() == first) {
        setFlowing(false);
      } else {
        send(chunk, false);
      }
    }

    private List<Message> take(Event.Rows rows) {
      List<Message> chunk = new ArrayList<>();
      long bytes = 0;
      for (int i = rows.dealt(); i < rows.size() && !holds(rows.batch(i), rows.row(i)); i++) {
        Message message = messageOf(rows.batch(i), rows.row(i)).orElse(null);
        rows.dealt(i + 1);
        if (message != null) {
          chunk.add(message);
          bytes += message.weight();
        }
        if (chunk.size() == MAX_CHUNK_MESSAGES || bytes >= MAX_CHUNK_BYTES) {
          break;
        }
      }
      return chunk;
    }

    @Override
    public void onNotice(Notice notice) {
      if (notice.getIncomplete()) {
        onLoss();
      }
    }

    @Override
    public void onEnded(Optional<Failure> ending) {
      Failure failure = ending.orElseThrow();
      String place =
          failure.getLine() == 0 ? "" : failure.getLine() + ":" + failure.getColumn() + ": ";
      end(reasonFor(failure), place + failure.getReason());
    }

    /** The session keeps a subscription that ends as SERVER_BUSY, and so loses nothing. */
    private static Reason reasonFor(Failure failure) {
      if (failure.getDenied()) {
        return Reason.NOT_AUTHORIZED;
      }
      return failure.getBadRequest() ? Reason.TOPIC_FILTER_INVALID : Reason.SERVER_BUSY;
    }
  }
}
