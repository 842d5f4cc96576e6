package dev.sluice.proto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.sluice.proto.wire.Frame;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadBytesTest {
  private static final int MUTATIONS = 60;

  @Property(tries = 600, seed = "5")
  void aMutatedFrameIsRefusedOrIsASoundMessage(@ForAll long seed, @ForAll Effort effort) {
    Message message = Message.of(Frame.newBuilder(), new Samples(seed).batch(60));
    ByteBuffer encoded = new FrameWriter(effort).encode(message);
    byte[] frame = new byte[encoded.remaining()];
    encoded.get(frame);
    Random random = new Random(seed);
    for (int i = 0; i < MUTATIONS; i++) {
      byte[] bytes = mutate(frame, random);
      Message got = unlessRefused(() -> new FrameReader().read(ByteBuffer.wrap(bytes)));
      if (got != null) {
        got.batches().forEach(BadBytesTest::assertSound);
      }
    }
  }

  @Property(tries = 300, seed = "6")
  void aMutatedStoredBatchIsRefusedOrIsSound(@ForAll long seed) {
    byte[] stored = BatchCodec.encode(new Samples(seed).batch(60));
    Random random = new Random(seed);
    for (int i = 0; i < MUTATIONS; i++) {
      byte[] bytes = mutate(stored, random);
      Batch got = unlessRefused(() -> decode(bytes, bytes.length));
      if (got != null) {
        assertSound(got);
      }
    }
  }

  @Property(tries = 40, seed = "7")
  void aStoredBatchThatIsCutShortIsRefused(@ForAll long seed) {
    byte[] stored = BatchCodec.encode(new Samples(seed).batch(20));
    for (int length = 0; length < stored.length; length++) {
      int cut = length;
      assertThat(unlessRefused(() -> decode(stored, cut))).isNull();
    }
  }

  // Version, rows, fields and flags, names, then each column after its length.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          02 00 00                                    | has version 2
          01 01 08 0261 0261 020200 020200            | a field twice
          01 01 04 0261 0c 04 13 80808080808080f0ff01 | not finite
          01 01 04 0261 02 40 04                      | out of range
          01 03 04 0261 04 10 01 0004                 | out of range
          01 01 04 0261 02 8008                       | is over 1023
          01 01 01 02 0200                            | wrong kind
          01 01 02 01 01                              | wrong kind
          01 ffffffff07 00                            | cells is over the limit
          01 01 fcffff01                              | more fields than bytes
          01 01 04 0261 09 8002 00 00 00 80808010     | cells is over the limit
          01 09 04 0261 0f 02 040004000400040004000400 0000 | nest too deeply
          01 00 00 00                                 | bytes follow
          """)
  void eachFaultIsNamed(String hex, String fault) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    assertThatThrownBy(() -> decode(bytes, bytes.length))
        .isInstanceOf(BadBytesException.class)
        .hasMessageContaining(fault);
  }

  @Test
  void constantColumnsThatAddUpToTooMuchAreRefused() {
    // 2^20 rows of eight fields, "a" to "h", each a column of nulls.
    String names = "02610262026302640265026602670268";
    byte[] bytes = HexFormat.of().parseHex("0180804020" + names + "028001".repeat(8));
    assertThatThrownBy(() -> decode(bytes, bytes.length))
        .isInstanceOf(BadBytesException.class)
        .hasMessageContaining("more than 64 MiB");
  }

  @Test
  void listsThatNestWithoutEndAreRefused() {
    // A list of one item: the group, no keys, no shapes, the list's shape, and its length.
    byte[] bytes = HexFormat.of().parseHex("800200000002".repeat(100_000));
    assertThatThrownBy(() -> Columns.read(new Input(bytes, 0, bytes.length), 1, 0))
        .isInstanceOf(BadBytesException.class)
        .hasMessageContaining("nests too deeply");
  }

  @Test
  void aMessageOfMillionsOfEmptyPartsIsRefusedUnparsed() {
    Output out = new Output(Effort.FAST, 0);
    out.writeVarint(Frame.ADVERT_FIELD_NUMBER * 8L + 2);
    int start = out.size();
    // Advert.origins, each empty.
    out.writeBytes(HexFormat.of().parseHex("2200".repeat(2_000_000)));
    out.prefixLength(start);
    out.prefixLength(0);
    out.prefixLength(0);
    assertThatThrownBy(() -> new FrameReader().read(ByteBuffer.wrap(out.array(), 0, out.size())))
        .isInstanceOf(BadBytesException.class)
        .hasMessageContaining("more than 64 MiB");
  }

  @Test
  void aClaimedLengthAllocatesNothingAndOnePastTheLimitIsRefused() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    FrameReader reader = new FrameReader();
    ByteBuffer longest = ByteBuffer.wrap(HexFormat.of().parseHex("8080800800"));
    long before = threads.getCurrentThreadAllocatedBytes();
    Message none = reader.read(longest);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1 << 20);
    assertThat(none).isNull();

    ByteBuffer tooLong = ByteBuffer.wrap(HexFormat.of().parseHex("81808008"));
    assertThatThrownBy(() -> new FrameReader().read(tooLong))
        .isInstanceOf(BadBytesException.class)
        .hasMessage("a frame is over the limit of 16777216 bytes");
  }

  @Test
  void aStreamThatEndsInsideAFrameSaysSo() {
    for (byte[] bytes : new byte[][] {{-128}, {5, 0}}) {
      assertThatThrownBy(() -> new FrameReader().read(new ByteArrayInputStream(bytes)))
          .isInstanceOf(EOFException.class);
    }
  }

  private static Batch decode(byte[] bytes, int length) {
    return BatchCodec.decode(bytes, 0, length, name -> true, true);
  }

  private static <T> T unlessRefused(Supplier<T> decoder) {
    try {
      return decoder.get();
    } catch (BadBytesException e) {
      return null;
    }
  }

  private static byte[] mutate(byte[] original, Random random) {
    byte[] bytes = original.clone();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int at = random.nextInt(bytes.length);
      switch (random.nextInt(4)) {
        case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> bytes[at] = (byte) random.nextInt(21);
        case 2 ->
            Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(10)), (byte) -1);
        default -> System.arraycopy(bytes, at + 1, bytes, at, bytes.length - at - 1);
      }
    }
    return bytes;
  }

  /** Checks all that {@link Batch} and {@link Kind} promise, and that the log would take it. */
  private static void assertSound(Batch batch) {
    assertThat(IntStream.range(0, batch.width()).mapToObj(batch::name)).doesNotHaveDuplicates();
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);
      assertThat(IntStream.range(0, batch.size()).allMatch(row -> isSound(column, row))).isTrue();
    }
    Column positions = batch.meta(Meta.POSITION);
    assertThat(positions == null || positions.isAll(Kind.INTEGER)).isTrue();
    byte[] stored = BatchCodec.encode(batch);
    assertThat(decode(stored, stored.length).size()).isEqualTo(batch.size());
  }

  private static boolean isSound(Column column, int row) {
    long word = column.words()[row];
    return switch (column.kind(row)) {
      case ABSENT, NULL -> word == 0;
      case BOOLEAN -> word == 0 || word == 1;
      case INTEGER, TIME -> true;
      case DOUBLE -> Double.isFinite(Double.longBitsToDouble(word));
      case TEXT -> column.get(row) instanceof String;
      case BYTES -> column.get(row) instanceof byte[];
      case NESTED -> column.get(row) instanceof List || column.get(row) instanceof Map;
    };
  }
}
