package dev.sluice.client.session;

import static dev.sluice.client.session.Script.NOW;
import static dev.sluice.client.session.Script.lane;
import static dev.sluice.client.session.Script.positions;
import static dev.sluice.client.session.Script.queries;
import static dev.sluice.client.session.Script.to;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.protobuf.ByteString;
import dev.sluice.proto.wire.Accepted;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Located;
import dev.sluice.proto.wire.Notice;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.Rejected;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Shape;
import dev.sluice.proto.wire.StreamCursor;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SubscribingTest {
  private static final long A = 100;
  private static final long B = 200;

  private final Script script = new Script().connect(1);
  private final Session session = script.session;

  @Test
  void theCursorCoversExactlyTheRowsDealtWith() {
    Subscriber subscriber = script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.say(lane(2, B, 50).addSubscriptions(1));
    script.deliver(to(1, 10).setOnlyMatch(1), 2, 5, 7);
    script.deliver(to(2, 60));
    script.deliver(to(1, 20).setOnlyMatch(1), 15);

    Event.Rows rows = (Event.Rows) script.next();
    assertThat(positions(subscriber.cursor())).isEqualTo(Map.of(A, 2L, B, 60L));
    assertThat(positions(subscriber.cursorAfter(rows).get())).isEqualTo(Map.of(A, 15L, B, 60L));
    rows.dealt(2);
    assertThat(positions(subscriber.cursor())).containsEntry(A, 7L);
    session.release(rows);

    assertThat(script.drain()).containsExactly("0:7", "0:15");
    assertThat(positions(subscriber.cursor())).containsEntry(A, 20L);
  }

  @Test
  void amongManyOriginsEachDeliverysCursorStillCoversExactlyTheRowsUpToIt() {
    Subscriber subscriber = script.open(queries(1));
    Random random = new Random(1);
    long[] heads = new long[500];
    List<Supplier<Cursor>> given = new ArrayList<>();
    List<Map<Long, Long>> wanted = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      int lane = random.nextInt(1, heads.length);
      if (heads[lane] == 0) {
        script.say(lane(lane, lane, 0).addSubscriptions(1));
      }
      script.deliver(to(lane, ++heads[lane]).setOnlyMatch(1), heads[lane] - 1);
      Event.Rows rows = (Event.Rows) script.next();
      given.add(subscriber.cursorAfter(rows));
      rows.dealt(1);
      session.release(rows);
      wanted.add(positions(subscriber.cursor()));
    }

    assertThat(given.stream().map(cursor -> positions(cursor.get())).toList()).isEqualTo(wanted);
  }

  @Test
  void rowsGoToTheirSubscriptionsInOrderAndOthersMoveWithNoEvent() {
    script.open(queries(3));
    Subscriber quiet = script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.say(lane(2, A, 0).addSubscriptions(4));
    script.say(lane(1, A, 0).addAbsorbed(2));

    script.deliver(
        to(1, 9).addAllMatches(List.of(3, 1, 2, 99)).addAllMatchCounts(List.of(2, 1, 1)), 1, 4, 5);

    assertThat(positions(quiet.cursor())).containsEntry(A, 9L);
    assertThat(script.drain()).containsExactly("2:1", "0:1", "1:4");
  }

  @Test
  void aRowHasItsShapesFieldsInOrderAndNullForAMissingOutput() {
    session.subscribe(queries(1).build());
    Shape.Builder shape = Shape.newBuilder().addOutputs(output("f", "0"));
    shape.addOutputs(Shape.Output.newBuilder());
    shape.addOutputs(output("b", "1")).addOutputs(output("never", "2"));
    Accepted.Builder accepted = Accepted.newBuilder().setSubscription(1).setCursor(NOW);
    script.say(Frame.newBuilder().setAccepted(accepted.addShapes(shape).addShapeOfQuery(0)));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.say(
        Frame.newBuilder().setDelivery(to(1, 2).setOnlyMatch(1)),
        Batch.of(List.of(Reading.of("a", 1, "b", 2), Reading.of("b", 3)))
            .withPositions(Column.of(2, Kind.INTEGER, new long[] {0, 1})),
        Batch.of(List.of(Reading.of("0", "x", "1", 20), Reading.of("1", 30))));

    Event.Rows rows = (Event.Rows) script.next();
    assertThat(rows.reading(0)).hasToString("{f=x, a=1, b=20, never=null}");
    assertThat(rows.reading(1)).hasToString("{f=null, b=30, never=null}");
  }

  @Test
  void creditGoesBackOnlyOnceTheRowsBeforeItAreDealtWith() {
    script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.deliver(to(1, 1).setOnlyMatch(1), 0);
    script.deliver(to(1, 2).setOnlyMatch(77).setCredit(0), 1);

    assertThat(script.sent()).isEmpty();
    script.drain();
    assertThat(script.frames()).singleElement().matches(Frame::hasCredit);
  }

  @Test
  void aCancelledSubscriptionsRowsStillEarnTheirCreditAndStayUncovered() {
    Subscriber subscriber = script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.deliver(to(1, 5).setOnlyMatch(1).setCredit(0), 3);

    session.cancel(subscriber);
    script.deliver(to(1, 9).setOnlyMatch(1).setCredit(0), 8);

    assertThat(script.drain()).isEmpty();
    assertThat(script.frames())
        .extracting(Frame::getBodyCase)
        .containsExactly(Frame.BodyCase.UNSUBSCRIBE, Frame.BodyCase.CREDIT, Frame.BodyCase.CREDIT);
    assertThat(positions(subscriber.cursor())).containsEntry(A, 3L);
  }

  @Test
  void aPausedSubscriptionHoldsUpNoOtherAndEarnsNoCredit() {
    Subscriber stalled = script.open(queries(1).setOwnWindow(true));
    script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.say(lane(2, A, 0).addSubscriptions(2));
    session.setPaused(stalled, true);
    script.deliver(to(1, 2).setOnlyMatch(1).setCredit(1), 0);
    script.deliver(to(2, 2).setOnlyMatch(2), 1);

    assertThat(script.drain()).containsExactly("0:1");
    assertThat(script.sent()).isEmpty();
    session.setPaused(stalled, false);
    assertThat(script.drain()).containsExactly("0:0");
    assertThat(script.frames().get(0).getCredit().getWindow()).isEqualTo(1);
  }

  @Test
  void theCursorDoesNotPassALossUntilItHasBeenTold() {
    Subscriber subscriber = script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.say(
        Frame.newBuilder().setNotice(Notice.newBuilder().setSubscription(1).setIncomplete(true)));
    script.deliver(to(1, 500).setOnlyMatch(1), 400);

    assertThat(positions(subscriber.cursor())).containsEntry(A, 0L);
    session.release((Event.Noticed) script.next());
    assertThat(positions(subscriber.cursor())).containsEntry(A, 400L);
  }

  @Test
  void aResumeWaitsForWaitingRowsAndKeepsWhatTheSdkDoesNotRead() {
    session.subscribe(queries(1).build());
    script.accept(
        1,
        1,
        NOW.toBuilder()
            .addOperators(OperatorCursor.newBuilder().setState(ByteString.copyFromUtf8("op")))
            .build());
    script.say(lane(1, A, 3).addSubscriptions(1));
    Located.Builder located = Located.newBuilder().setSubscription(1).setStream("s").addBrokers(9);
    script.say(Frame.newBuilder().setLocated(located));
    script.inForce(1);
    script.deliver(to(1, 8).setOnlyMatch(1).setCredit(0), 4);
    script.cut();

    assertThat(script.connect(2).sent()).isEmpty();
    assertThat(script.drain()).containsExactly("0:4");

    List<Frame> frames = script.frames();
    assertThat(frames).as("no credit for the old connection").hasSize(1);
    Cursor cursor = frames.get(0).getSubscribe().getCursor();
    StreamCursor stream = cursor.getStreams(0);
    assertThat(cursor.getOperators(0).getState().toStringUtf8()).isEqualTo("op");
    assertThat(stream.getOpenedNanos()).isEqualTo(42);
    assertThat(stream.getLocatedBrokersList()).containsExactly(9L);
    assertThat(stream.getOrigins(0).getStart()).isEqualTo(3);
    assertThat(stream.getOrigins(0).getPosition()).isEqualTo(8);
    assertThat(stream.getOrigins(0).getEpochs(0).getId()).isEqualTo(7);
  }

  @Test
  void oneNotYetInForceResumesAtOnceSinceAHandlerMayBeWaitingForIt() {
    Subscriber subscriber = session.subscribe(queries(1).build());
    script.accept(1, 1, NOW);
    script.say(lane(1, A, 0).addSubscriptions(1));
    script.deliver(to(1, 8).setOnlyMatch(1), 4);
    script.cut();

    Cursor resumed = script.connect(1).frames().get(0).getSubscribe().getCursor();
    script.accept(1, 1, resumed);
    script.inForce(1);

    assertThat(positions(resumed)).containsEntry(A, 8L);
    assertThat(subscriber.inForce()).isCompletedWithValue(Optional.empty());
    assertThat(positions(subscriber.cursor())).containsEntry(A, 4L);
    assertThat(script.drain()).containsExactly("0:4");
  }

  @Test
  void manyQueriesGoInPartsUnderOneNumber() {
    session.subscribe(queries(200_000).build());
    List<Subscribe> parts = script.frames().stream().map(Frame::getSubscribe).toList();
    session.subscribe(queries(1).build());

    assertThat(parts).hasSizeGreaterThan(1).allMatch(part -> part.getSubscription() == 1);
    assertThat(parts.stream().mapToInt(Subscribe::getQueriesCount).sum()).isEqualTo(200_000);
    assertThat(parts).filteredOn(part -> !part.getMore()).containsOnly(parts.get(parts.size() - 1));
    assertThat(script.frames().get(0).getSubscribe().getSubscription()).isEqualTo(200_001);
  }

  @Test
  void aRejectionGoesToTheCallerAtFirstAndLaterFollowsTheRows() {
    Failure failure = Failure.newBuilder().setReason("no").build();
    Subscriber refused = session.subscribe(queries(1).build());
    script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(2));
    script.deliver(to(1, 1).setOnlyMatch(2), 0);
    for (int number = 1; number <= 2; number++) {
      Rejected.Builder rejected = Rejected.newBuilder().setSubscription(number).setFailure(failure);
      script.say(Frame.newBuilder().setRejected(rejected));
    }

    assertThat(refused.inForce()).isCompletedWithValue(Optional.of(failure));
    Event.Rows rows = (Event.Rows) script.next();
    rows.dealt(1);
    session.release(rows);
    assertThat(((Event.Ended) script.next()).failure()).contains(failure);
  }

  @Test
  void aFaultyDeliveryMovesNoCursor() {
    Subscriber subscriber = script.open(queries(1));
    script.open(queries(1));
    script.say(lane(1, A, 0).addSubscriptions(1));

    for (List<Integer> matches : List.of(List.of(1), List.of(1, 2))) {
      assertThatExceptionOfType(ProtocolFault.class)
          .isThrownBy(() -> script.deliver(to(1, 5).addAllMatches(matches), 1, 2));
    }

    assertThat(script.drain()).isEmpty();
    assertThat(positions(subscriber.cursor())).containsEntry(A, 0L);
  }

  @Test
  void aRequestIsAskedAgainAfterAReconnectAndFailsWithTheSession() {
    var reply = session.ask(Request.newBuilder().setStatus(true).build());
    List<Frame> asked = script.frames();
    script.cut();

    assertThat(script.connect(1).frames()).isEqualTo(asked).hasSize(1);
    session.end("over");
    assertThat(reply.join().getFailure().getReason()).isEqualTo("over");
  }

  private static Shape.Output.Builder output(String name, String column) {
    return Shape.Output.newBuilder().setName(name).setColumn(column);
  }
}
