package dev.sluice.proto;

import static dev.sluice.proto.Samples.contents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Reading;
import dev.sluice.readings.Values;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private final FrameWriter writer = new FrameWriter(Effort.FAST);
  private final FrameReader reader = new FrameReader();

  @Test
  void aFrameThatIsTooLongIsRefusedAndItsNamesAreSentAgain() {
    assertCrosses(one("known", 1));
    Batch huge = one("fresh", new byte[Protocol.MAX_FRAME_BYTES]);
    assertThatThrownBy(() -> writer.encode(Message.of(Frame.newBuilder(), huge)))
        .isInstanceOf(TooLargeException.class)
        .hasMessageContaining("over the limit of 16777216");
    assertCrosses(one("fresh", 2));
    assertCrosses(one("known", 3));
  }

  @Test
  void whatNoDecoderWouldTakeIsNeverEncoded() {
    int rows = 1 << 20;
    List<String> names = IntStream.range(0, 8).mapToObj(i -> "f" + i).toList();
    Batch wide = Batch.of(rows, names, Collections.nCopies(8, Column.constant(rows, 1L)));
    assertThatThrownBy(() -> BatchCodec.encode(wide))
        .isInstanceOf(TooLargeException.class)
        .hasMessageContaining("64 MiB");
    assertThatThrownBy(() -> writer.encode(Message.of(Frame.newBuilder(), wide)))
        .isInstanceOf(TooLargeException.class);
  }

  @Test
  void theHeaviestReadingsOfEachShapeCross() {
    Map<String, Integer> keys =
        IntStream.range(0, 105_000).boxed().collect(Collectors.toMap(String::valueOf, i -> i));
    for (Object value :
        List.of(
            "€".repeat(Protocol.MAX_READING_BYTES - 1000),
            Collections.nCopies(Protocol.MAX_READING_BYTES / 16 - 100, Map.of()),
            keys)) {
      Batch batch = one("heavy", value);
      assertThat(batch.weight()).isBetween(3_800_000L, (long) Protocol.MAX_READING_BYTES);
      assertThat(cross(batch).reading(0).equals(batch.reading(0))).isTrue();
    }
  }

  @Test
  void aLongMessageCrosses() {
    Subscribe.Builder many =
        Subscribe.newBuilder().addAllQueries(Collections.nCopies(100_000, "SELECT * FROM s"));
    Message message = Message.of(Frame.newBuilder().setSubscribe(many));
    assertThat(message.equals(reader.read(writer.encode(message)))).isTrue();
  }

  @Test
  void theDeepestValueCrosses() {
    Object value = 1L;
    for (int depth = 0; depth < Values.MAX_DEPTH; depth++) {
      value = depth % 2 == 0 ? List.of(value) : Map.of("k", value);
    }
    assertCrosses(one("deep", value));
  }

  @Test
  void namesBeyondTheTableStillCross() {
    for (int i = 0; i < 10 * Names.MAX_SLOTS; i++) {
      assertCrosses(Batch.of(List.of(Reading.of("steady", i, "name" + i, i, "old" + i / 9, i))));
    }
    Batch longName = one("n".repeat(Names.MAX_KEPT_CHARS + 1), 1);
    assertCrosses(longName);
    assertCrosses(longName);
  }

  @Test
  void aReadingWiderThanTheTableSendsOnlyTheOtherNamesAgain() {
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < Names.MAX_SLOTS + 100; i++) {
      fields.put("a_rather_long_name_for_channel_" + i, 1);
    }
    Message wide = Message.of(Frame.newBuilder(), Batch.of(List.of(Reading.from(fields))));
    int firstBytes = writer.encode(wide).remaining();

    assertThat(writer.encode(wide).remaining()).isLessThan(firstBytes / 4);
  }

  private static Batch one(String name, Object value) {
    return Batch.of(List.of(Reading.of(name, value)));
  }

  private Batch cross(Batch batch) {
    return reader.read(writer.encode(Message.of(Frame.newBuilder(), batch))).batches().get(0);
  }

  private void assertCrosses(Batch batch) {
    assertThat(contents(cross(batch))).isEqualTo(contents(batch));
  }
}
