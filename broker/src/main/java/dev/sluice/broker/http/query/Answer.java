package dev.sluice.broker.http.query;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.front.Feed;
import dev.sluice.broker.front.LocalClient;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.client.session.Event;
import dev.sluice.proto.CursorToken;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Notice;
import dev.sluice.proto.wire.Subscribe;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One query's answer, written as fast as its reader takes it. While a page's worth is unwritten
 * nothing more is taken from the core, whose log has the rest.
 *
 * <p>Nothing is written until the query is in force or has a row. Until then it can still be
 * refused with a status, and after that a reader knows that it will miss nothing.
 */
public final class Answer implements Feed.Listener {
  private final Readers readers;
  private final Caller caller;
  private final Wording wording;
  private final Outlet outlet;
  private final Loop loop;
  private final LocalClient client;
  private final Feed feed;

  /** What waits for the answer to begin; null once it has. */
  private @Nullable List<ByteBuf> unsaid = new ArrayList<>();

  private String cursorAtBeat = "";
  private long unwrittenBytes;
  private boolean wroteSinceBeat;
  private boolean incomplete;
  private boolean over;

  /** It is whole, and ends once its reader has taken the rest, however slowly. */
  private boolean draining;

  Answer(Readers readers, Caller caller, Subscribe.Builder query, Wording wording, Outlet outlet) {
    this.readers = readers;
    this.caller = caller;
    this.wording = wording;
    this.outlet = outlet;
    loop = caller.front().context().loop();
    client = caller.connect(problem -> fail(Wording.Kind.INTERRUPTION, problem));
    feed = client.subscribe(query, this);
  }

  /** Ends it without a word to its reader. */
  public void close() {
    over = true;
    draining = false;
    client.close();
    readers.leave(this);
  }

  /** Ends it, and its reader's connection. */
  void drop() {
    close();
    var unused = outlet.channel().close();
  }

  /** Shows a reader who has had nothing since the last beat that the answer goes on. */
  void beat() {
    if (!wroteSinceBeat && unsaid == null && unwrittenBytes == 0) {
      String cursor = cursor();
      if (!cursor.equals(cursorAtBeat)) {
        say(Wording.Kind.CURSOR, Map.of());
      }
      cursorAtBeat = cursor;
      if (!over) {
        ByteBuf out = Unpooled.buffer();
        wording.heartbeat(out);
        write(out);
      }
    }
    wroteSinceBeat = false;
  }

  @Override
  public void onInForce() {
    begin();
    cursorAtBeat = cursor();
    say(Wording.Kind.SUBSCRIBED, Map.of());
  }

  @Override
  public void onRows(Event.Rows rows) {
    begin();
    Page page = new Page(rows, feed, readers.printer);
    try {
      wording.rows(page);
      write(page.out);
    } catch (Problem unspeakable) {
      fail(Wording.Kind.FAILURE, unspeakable);
    }
  }

  @Override
  public void onNotice(Notice notice) {
    incomplete |= notice.getIncomplete();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("text", notice.getText());
    fields.put("incomplete", notice.getIncomplete());
    say(Wording.Kind.NOTICE, fields);
  }

  @Override
  public void onEnded(Optional<Failure> failure) {
    if (failure.isEmpty()) {
      begin();
      say(Wording.Kind.END, Map.of("incomplete", incomplete));
      end(true);
    } else if (client.isOpen()) {
      fail(Wording.Kind.FAILURE, Problem.of(failure.get()));
    } else {
      fail(Wording.Kind.INTERRUPTION, caller.cutOff(failure.get().getReason()));
    }
  }

  private void fail(Wording.Kind kind, Problem problem) {
    if (over) {
      return;
    } else if (unsaid != null) {
      close();
      outlet.refuse(problem);
    } else {
      say(kind, problem.fields());
      end(false);
    }
  }

  private void end(boolean whole) {
    if (over) {
      return;
    } else if (whole && unwrittenBytes > 0) {
      over = true;
      draining = true;
      client.close();
      readers.setWaitedFor(this, true);
    } else {
      close();
      outlet.end(whole);
    }
  }

  private void begin() {
    List<ByteBuf> waiting = unsaid;
    if (waiting != null) {
      unsaid = null;
      outlet.begin();
      waiting.forEach(this::write);
    }
  }

  private void say(Wording.Kind kind, Map<String, Object> fields) {
    ByteBuf out = Unpooled.buffer();
    try {
      wording.event(out, kind, fields, cursor());
    } catch (Problem unspeakable) {
      fail(Wording.Kind.FAILURE, unspeakable);
      return;
    }
    if (unsaid != null) {
      unsaid.add(out);
    } else {
      write(out);
    }
  }

  private void write(ByteBuf out) {
    int bytes = out.readableBytes();
    if (bytes > 0) {
      wroteSinceBeat = true;
      addUnwritten(bytes);
      outlet
          .write(out)
          .addListener(written -> loop.execute(() -> onWritten(written.isSuccess(), bytes)));
    }
  }

  private void onWritten(boolean succeeded, int bytes) {
    if (!succeeded) {
      drop();
    } else if (!over) {
      addUnwritten(-bytes);
    } else if (draining) {
      unwrittenBytes -= bytes;
      if (unwrittenBytes == 0) {
        close();
        outlet.end(true);
      }
    }
  }

  private void addUnwritten(int bytes) {
    boolean wasFull = unwrittenBytes >= Page.FULL_BYTES;
    unwrittenBytes += bytes;
    boolean full = unwrittenBytes >= Page.FULL_BYTES;
    if (full != wasFull) {
      feed.setPaused(full);
      client.setReading(!full);
      readers.setWaitedFor(this, full);
    }
  }

  private String cursor() {
    return CursorToken.of(feed.cursor());
  }
}
