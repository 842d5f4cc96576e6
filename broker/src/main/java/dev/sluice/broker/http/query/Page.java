package dev.sluice.broker.http.query;

import dev.sluice.broker.front.Feed;
import dev.sluice.client.session.Event;
import dev.sluice.proto.CursorToken;
import dev.sluice.readings.Batch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** The rows that go into one write. */
public final class Page {
  /** The size at which a page is full. Between pages the loop serves others. */
  static final int FULL_BYTES = 64 << 10;

  final ByteBuf out = Unpooled.buffer();
  private final Event.Rows rows;
  private final Feed feed;
  private final Printer printer;

  Page(Event.Rows rows, Feed feed, Printer printer) {
    this.rows = rows;
    this.feed = feed;
    this.printer = printer;
  }

  /** Returns whether another row is to go on this page. */
  boolean hasRow() {
    return rows.dealt() < rows.size() && out.readableBytes() < FULL_BYTES;
  }

  /** Returns the batch of the next row. */
  Batch batch() {
    return rows.batch(rows.dealt());
  }

  /** Prints the next row, from its batch or a view of that, and a line feed. */
  void print(Batch batch) {
    printer.print(batch, rows.row(rows.dealt()), out);
    rows.dealt(rows.dealt() + 1);
  }

  /** Returns the token of the cursor that covers the rows printed so far. */
  String cursor() {
    return CursorToken.of(feed.cursor());
  }
}
