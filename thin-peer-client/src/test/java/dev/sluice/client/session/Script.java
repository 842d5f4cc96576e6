package dev.sluice.client.session;

import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Accepted;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Delivery;
import dev.sluice.proto.wire.Epoch;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.InForce;
import dev.sluice.proto.wire.Lane;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.Shape;
import dev.sluice.proto.wire.StreamCursor;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** A session whose broker is played by the test. Each reading's field "n" is its position. */
final class Script {
  static final Shape STAR = Shape.newBuilder().addOutputs(Shape.Output.newBuilder()).build();
  static final Cursor NOW =
      Cursor.newBuilder()
          .setVersion(1)
          .addStreams(StreamCursor.newBuilder().setStream("s").setOpenedNanos(42))
          .build();

  final Session session = new Session(new AtomicLong()::incrementAndGet);
  private final List<Message> sent = new ArrayList<>();

  Script connect(long broker) {
    session.connected(Hello.newBuilder().setBroker(broker).build(), sent::add);
    return this;
  }

  /** Drops the connection, with all that was on its way. */
  void cut() {
    session.disconnected();
    sent.clear();
  }

  /** Returns what the session has sent since the last call. */
  List<Message> sent() {
    List<Message> taken = List.copyOf(sent);
    sent.clear();
    return taken;
  }

  List<Frame> frames() {
    return sent().stream().map(Message::frame).toList();
  }

  void say(Frame.Builder frame, Batch... batches) {
    session.message(Message.of(frame, batches));
  }

  static Subscribe.Builder queries(int count) {
    return Subscribe.newBuilder().addAllQueries(Collections.nCopies(count, "SELECT * FROM s"));
  }

  /** Opens a subscription, which the broker accepts and puts in force. */
  Subscriber open(Subscribe.Builder request) {
    Subscriber subscriber = session.subscribe(request.build());
    accept(subscriber.number, request.getQueriesCount(), NOW);
    inForce(subscriber.number);
    sent.clear();
    return subscriber;
  }

  void accept(int number, int queries, Cursor cursor) {
    say(
        Frame.newBuilder()
            .setAccepted(
                Accepted.newBuilder()
                    .setSubscription(number)
                    .addShapes(STAR)
                    .addAllShapeOfQuery(Collections.nCopies(queries, 0))
                    .setCursor(cursor)));
  }

  void inForce(int number) {
    say(Frame.newBuilder().setInForce(InForce.newBuilder().setSubscription(number)));
  }

  static Lane.Builder lane(int lane, long origin, long position) {
    return Lane.newBuilder()
        .setLane(lane)
        .setStream("s")
        .setOrigin(origin)
        .addEpochs(Epoch.newBuilder().setId(7))
        .setPosition(position);
  }

  void say(Lane.Builder lane) {
    say(Frame.newBuilder().setLane(lane));
  }

  static Delivery.Builder to(int lane, long position) {
    return Delivery.newBuilder().setLane(lane).setPosition(position);
  }

  void deliver(Delivery.Builder delivery, long... positions) {
    Frame.Builder frame = Frame.newBuilder().setDelivery(delivery);
    int size = positions.length;
    if (size == 0) {
      say(frame);
    } else {
      Column at = Column.of(size, Kind.INTEGER, positions);
      say(
          frame,
          Batch.of(size, List.of("n"), List.of(at)).withPositions(at),
          Batch.of(size, List.of(), List.of()));
    }
  }

  /** Returns the next event that is not a mere move of the cursor. */
  Event next() {
    Event event = session.take();
    while (event instanceof Event.Moved) {
      session.release(event);
      event = session.take();
    }
    return event;
  }

  /** Deals with every event, and returns the rows, each as "query:n". */
  List<String> drain() {
    List<String> seen = new ArrayList<>();
    for (Event event = next(); event != null; event = next()) {
      if (event instanceof Event.Rows rows) {
        for (int i = rows.dealt(); i < rows.size(); i++) {
          seen.add(rows.query(i) + ":" + rows.reading(i).getLong("n"));
        }
        rows.dealt(rows.size());
      }
      session.release(event);
    }
    return seen;
  }

  static Map<Long, Long> positions(Cursor cursor) {
    return cursor.getStreamsList().stream()
        .flatMap(stream -> stream.getOriginsList().stream())
        .collect(Collectors.toMap(OriginCursor::getOrigin, OriginCursor::getPosition));
  }
}
