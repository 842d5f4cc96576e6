package dev.sluice.client.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.NotStored;
import dev.sluice.proto.wire.Publish;
import dev.sluice.proto.wire.Stored;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PublishingTest {
  private final Script script = new Script().connect(1);
  private final Outbox outbox = script.session.publisher("s");

  @Test
  void aTrickleLeavesAtOnceAndAFloodGathersUntilMostIsAnswered() {
    add(0, 100);
    List<Message> first = script.sent();
    assertThat(first).extracting(PublishingTest::rows).hasSize(8).containsOnly(1);

    store(first.get(5));
    assertThat(script.sent()).isEmpty();
    store(first.get(6));

    assertThat(script.sent()).extracting(PublishingTest::rows).containsExactly(92);
    assertThat(outbox.acknowledged()).isEqualTo(7);
  }

  @Test
  void aCrowdOfPublishersSendsFewBatchesEach() {
    for (int i = 0; i < 100; i++) {
      numbered(0, 10).forEach(script.session.publisher("s" + i)::add);
    }

    assertThat(script.sent()).hasSize(4 * 8 + 96 * 2);
  }

  @Test
  void aFlushWaitsForItsOwnReadingsOnly() {
    add(0, 10);
    var flushed = outbox.flush();
    List<Message> before = script.sent();
    add(10, 20);

    store(before.get(before.size() - 2));
    assertThat(flushed).isNotDone();
    store(before.get(before.size() - 1));

    assertThat(flushed).isCompletedWithValue(Optional.empty());
    assertThat(outbox.acknowledged()).isEqualTo(10);
  }

  @Test
  void aRetryRepeatsItsIdAndSequence() {
    add(0, 2);
    List<Message> sent = script.sent();
    store(sent.get(0));
    script.cut();

    assertThat(script.session.holdsOut()).isTrue();
    assertThat(script.connect(1).sent()).containsExactly(sent.get(1));
  }

  @Test
  void withNothingInFlightAnyBrokerWillDoUnderANewId() {
    add(0, 1);
    Message before = script.sent().get(0);
    store(before);
    script.cut();
    add(1, 2);

    assertThat(script.session.holdsOut()).isFalse();
    Publish after = script.connect(2).frames().get(0).getPublish();
    assertThat(after.getSequence()).isEqualTo(1);
    assertThat(after.getPublisher()).isNotEqualTo(before.frame().getPublish().getPublisher());
  }

  @Test
  void aWipedBrokerFailsThePublisherAndCountsWhatIsInDoubt() {
    add(0, 11);
    script.cut();

    assertThat(script.connect(2).sent()).isEmpty();
    assertThat(outbox.flush().join().orElseThrow())
        .contains("another data folder", "0 are stored, 8 in doubt and 3 not stored");
    assertThat(script.session.holdsOut()).isFalse();
  }

  @Test
  void aRefusalFailsTheFlushOnlyOnceEarlierBatchesAreAnswered() {
    add(0, 5);
    var flushed = outbox.flush();
    List<Message> sent = script.sent();

    refuse(sent.get(1), "the disk is full");
    refuse(sent.get(2), "a hole");
    assertThat(outbox.failure()).isPresent();
    assertThat(flushed).isNotDone();
    store(sent.get(0));

    assertThat(flushed.join().orElseThrow()).endsWith("the disk is full");
    assertThat(outbox.acknowledged()).isEqualTo(1);
  }

  @Test
  void aFailureIsKeptForTheCloseUntilItHasBeenReported() {
    add(0, 1);
    refuse(script.sent().get(0), "no");

    assertThat(script.session.flushAll()).hasSize(1);
    outbox.failureReported();
    assertThat(script.session.flushAll()).isEmpty();
  }

  @Test
  void roomRunsOutInAnOutageAndReturnsWithAcknowledgements() {
    script.cut();
    int added = 0;
    while (outbox.hasRoom()) {
      add(added, ++added);
    }
    List<Message> sent = script.connect(1).sent();

    assertThat(sent.stream().mapToLong(message -> message.batches().get(0).weight()).sum())
        .isBetween(8L << 20, 9L << 20);
    assertThat(outbox.hasRoom()).isFalse();
    store(sent.get(1));
    assertThat(outbox.hasRoom()).isTrue();
  }

  @Test
  void anOversizedReadingIsRefusedAndTakesNoOtherWithIt() {
    Reading huge = Reading.of("blob", new byte[Protocol.MAX_READING_BYTES]);

    assertThatIllegalArgumentException().isThrownBy(() -> outbox.add(huge));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> outbox.add(Batch.of(List.of(Reading.of("n", 1), huge))))
        .withMessageContaining("the limit is 4194304");
    assertThat(outbox.flush()).isCompletedWithValue(Optional.empty());
    assertThat(script.sent()).isEmpty();
  }

  @Test
  void aReadingWeighsWhatItsBatchWould() {
    Reading reading =
        Reading.of("a", 1, "b", "text", "c", null, "d", List.of(1.5, "x"), "e", Instant.EPOCH);
    for (Reading each : List.of(Reading.of(), reading, reading.at(Instant.EPOCH))) {
      Batch batch = Batch.of(List.of(each));
      assertThat(each.weight()).isEqualTo(batch.weight()).isEqualTo(batch.reading(0).weight());
    }
  }

  @Test
  void largeBatchesAndWideReadingsAreCutToFitFrames() {
    List<Reading> readings = new ArrayList<>();
    for (int n = 0; n < 12; n++) {
      readings.add(Reading.of("n", n, "text", n + "\u20ac".repeat(n == 5 ? 4_000_000 : 700_000)));
    }
    outbox.add(Batch.of(readings));
    Map<String, Long> wide = new HashMap<>();
    LongStream.range(0, 20_000).forEach(i -> wide.put("f" + i, i));
    List<Reading> more = new ArrayList<>(Collections.nCopies(4000, Reading.of("n", 0)));
    more.add(Reading.from(wide));
    more.forEach(outbox::add);
    readings.addAll(more);
    assertThat(outbox.flush()).isNotDone();

    FrameWriter writer = new FrameWriter(Effort.FAST);
    List<Reading> received = new ArrayList<>();
    for (Message message : script.sent()) {
      assertThat(writer.encode(message).remaining()).isLessThan(Protocol.MAX_FRAME_BYTES);
      assertThat(message.batches().get(0).weight()).isLessThanOrEqualTo(Protocol.MAX_READING_BYTES);
      received.addAll(message.batches().get(0).readings());
    }
    assertThat(received.equals(readings)).isTrue();
  }

  static LongStream seeds() {
    return LongStream.range(0, 50);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void throughCutsAndChangesOfBrokerEachReadingIsStoredOnceInOrder(long seed) {
    Random random = new Random(seed);
    ArrayDeque<Message> toBroker = new ArrayDeque<>();
    ArrayDeque<Message> answerable = new ArrayDeque<>();
    Map<List<Long>, Long> lastSequences = new HashMap<>();
    List<Long> stored = new ArrayList<>();
    long broker = 1;
    int added = 0;
    for (int step = 0; step < 500 || outbox.acknowledged() < added; step++) {
      toBroker.addAll(script.sent());
      int choice = step < 500 ? random.nextInt(10) : 4 + random.nextInt(6);
      if (choice < 2) {
        add(added, added += random.nextInt(5));
      } else if (choice == 2) {
        outbox.add(Batch.of(numbered(added, added += random.nextInt(100))));
      } else if (choice == 3) {
        script.cut();
        toBroker.clear();
        answerable.clear();
        add(added, added += random.nextInt(2));
        broker = script.session.holdsOut() ? broker : 1 + random.nextInt(2);
        script.connect(broker);
      } else if (choice < 7 && !toBroker.isEmpty()) {
        Message message = toBroker.remove();
        Publish publish = message.frame().getPublish();
        List<Long> key = List.of(broker, publish.getPublisher());
        long last = lastSequences.getOrDefault(key, 0L);
        assertThat(publish.getSequence()).as("no holes").isLessThanOrEqualTo(last + 1);
        if (publish.getSequence() > last) {
          lastSequences.put(key, last + 1);
          message.batches().get(0).readings().forEach(reading -> stored.add(reading.getLong("n")));
        }
        answerable.add(message);
      } else if (!answerable.isEmpty()) {
        store(answerable.remove());
      }
      assertThat(outbox.acknowledged()).isLessThanOrEqualTo(stored.size());
      assertThat(step).as("steps until all is acknowledged").isLessThan(10_000);
    }
    assertThat(stored).isEqualTo(LongStream.range(0, added).boxed().toList());
  }

  private void add(long from, long to) {
    numbered(from, to).forEach(outbox::add);
  }

  private static List<Reading> numbered(long from, long to) {
    return LongStream.range(from, to).mapToObj(n -> Reading.of("n", n)).toList();
  }

  private static int rows(Message message) {
    return message.batches().get(0).size();
  }

  private void store(Message message) {
    Publish publish = message.frame().getPublish();
    Stored.Builder stored =
        Stored.newBuilder().setPublisher(publish.getPublisher()).setSequence(publish.getSequence());
    script.say(Frame.newBuilder().setStored(stored));
  }

  private void refuse(Message message, String reason) {
    Publish publish = message.frame().getPublish();
    script.say(
        Frame.newBuilder()
            .setNotStored(
                NotStored.newBuilder()
                    .setPublisher(publish.getPublisher())
                    .setSequence(publish.getSequence())
                    .setReason(reason)));
  }
}
