package dev.sluice.broker.client;

import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.link.Connection;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.Results;
import dev.sluice.proto.wire.Shape;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;

/** Sends an operator's rows under credit, less those that the subscriber had before it resumed. */
final class Outlet {
  private final Subscription subscription;
  private final Connection connection;
  private final int query;
  private final Runnable wake;

  // Both since the last checkpoint: the rows that the subscriber has, and those emitted.
  private long had;
  private long emitted;

  Outlet(Subscription subscription, int queryIndex, long rowsHad, Runnable wake) {
    this.subscription = subscription;
    this.connection = subscription.session.connection;
    this.query = subscription.number + queryIndex;
    this.wake = wake;
    this.had = rowsHad;
  }

  /** Returns how a row is put together from what an operator emits. */
  static Shape shapeOf(Query query) {
    Shape.Builder shape = Shape.newBuilder();
    for (Query.Output output : query.outputs()) {
      Shape.Output.Builder built = shape.addOutputsBuilder().setName(output.name());
      if (output.expr() != null) {
        built.setColumn(output.name());
      }
    }
    if (shape.getOutputsList().stream().allMatch(Shape.Output::hasColumn)) {
      shape.addOutputsBuilder().setName("*");
    }
    return shape.build();
  }

  long rows() {
    return had;
  }

  /** A new checkpoint begins. */
  void countAfresh() {
    had = 0;
    emitted = 0;
  }

  /** The last checkpoint's rows are about to be emitted again. */
  void rewind() {
    emitted = 0;
  }

  /** The rows that the subscriber has will not be emitted again. Returns their number. */
  long skipNone() {
    emitted = had;
    return had;
  }

  boolean isReady() {
    return subscription.window().isOpen(wake) && connection.hasRoom(wake, true);
  }

  /** Its query has ended, and must not stay in memory until there is room. */
  void close() {
    subscription.window().stopWaiting(wake);
    connection.stopWaiting(wake);
  }

  void send(OperatorCursor cursor) {
    send(Results.newBuilder().setCursor(cursor), cursor.getSerializedSize());
  }

  void send(Batch fields, Batch outputs) {
    int size = outputs.size();
    int repeats = (int) Math.min(size, had - emitted);
    emitted += size;
    had = Math.max(had, emitted);
    if (repeats < size) {
      sendRows(
          fields.slice(repeats, size).withPositions(null).withTimes(null),
          outputs.slice(repeats, size));
    }
  }

  private void sendRows(Batch fields, Batch outputs) {
    int size = outputs.size();
    long weight = fields.weight() + outputs.weight();
    if (size > 1 && (weight > BatchBuilder.FULL_BYTES || size > BatchBuilder.FULL_ROWS)) {
      sendRows(fields.slice(0, size / 2), outputs.slice(0, size / 2));
      sendRows(fields.slice(size / 2, size), outputs.slice(size / 2, size));
    } else if (weight > Rows.MAX_BYTES) {
      subscription.failSoon(Rows.TOO_LARGE);
    } else {
      send(Results.newBuilder(), weight, fields, outputs);
      subscription.session.clients.context.count(Counter.READINGS_DELIVERED, size);
    }
  }

  private void send(Results.Builder results, long weight, Batch... batches) {
    if (subscription.isFailing()) {
      return;
    } else if (subscription.window().spend(weight)) {
      results.setCredit(subscription.windowNumber());
    }
    connection.send(Frame.newBuilder().setResults(results.setQuery(query)), batches);
  }
}
