package dev.sluice.client.session;

import static java.util.Objects.requireNonNull;

import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Batch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The session's way to its broker, over one connection after another. */
final class Line {
  private @Nullable Consumer<Message> sink;
  private long connection;

  void up(Consumer<Message> newSink) {
    sink = newSink;
    connection++;
  }

  void down() {
    sink = null;
  }

  boolean isUp() {
    return sink != null;
  }

  /** Returns the number of the latest connection, from 1. */
  long connection() {
    return connection;
  }

  void send(Frame.Builder frame, Batch... batches) {
    requireNonNull(sink).accept(Message.of(frame, batches));
  }
}
