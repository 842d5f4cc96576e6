package dev.sluice.broker.join.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.log.MemoryStore;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.JoinShape;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class VectorTest {
  private static final Range ALL = new Range(0, Long.MAX_VALUE);

  private final Memory memory = new Memory(1 << 30, new Scratch(MemoryStore::new));
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void thePapersExampleHasOneFalsePositive() throws IOException {
    List<Long> r = List.of(8L, 13L, 15L, 20L, 25L);
    List<Long> s = List.of(5L, 7L, 8L, 12L, 15L, 30L);
    BitSet bitsOfR = new BitSet();

    Set<Long> fromS = passing(example(r, bitsOfR), s);
    Set<Long> fromR = passing(example(fromS, new BitSet()), r);

    assertThat(bitsOfR.stream()).containsExactly(1, 2, 3, 5, 6, 7, 8, 11, 13, 15, 18);
    assertThat(fromS).containsExactly(5L, 8L, 15L);
    assertThat(fromR).containsExactly(8L, 15L);
  }

  private static ClassicVector example(Collection<Long> keys, BitSet bits) {
    List<LongUnaryOperator> hashes = List.of(x -> x, x -> 3 * x, x -> 5 * x);
    ClassicVector vector = new ClassicVector(19, hashes, bits);
    keys.forEach(vector::add);
    return vector;
  }

  /** Returns the keys that pass, each standing for its own hash. */
  private Set<Long> passing(BloomVector vector, List<Long> keys) throws IOException {
    KeyIndex index = new KeyIndex(0, memory);
    for (int i = 0; i < keys.size(); i++) {
      index.add(i, 0, keys.get(i));
    }
    Set<Long> passed = new TreeSet<>();
    vector.probe(index, ALL, (position, bucket, hash) -> passed.add(hash));
    return passed;
  }

  @Test
  void thePapersVectorPassesThreeStrangersInAHundred() throws IOException {
    List<Long> members = hashes(10_000);
    BloomVector vector = sent(members, 0);

    assertThat(passing(vector, members)).hasSameSizeAs(members);
    assertThat(passing(vector, hashes(100_000)).size()).isCloseTo(3060, withinPercentage(8));
    assertThat(bytes(vector)).isCloseTo(10_000, withinPercentage(1));
  }

  @Test
  void aSparseVectorTakesUnderTwoBitsAKeyMoreThanItsRateDemands() throws IOException {
    List<Long> members = hashes(1 << 13);
    BloomVector vector = sent(members, 13 + 8);

    assertThat(passing(vector, members)).hasSameSizeAs(members);
    assertThat(passing(vector, hashes(100_000)).size()).isCloseTo(390, withinPercentage(15));
    assertThat(bytes(vector) * 8.0 / members.size()).isBetween(8 + 1.4, 8 + 1.7);
  }

  @Test
  void aSparseVectorPassesOnlyNearTimesWithinTheRange() throws IOException {
    KeyIndex index = new KeyIndex(1000, memory);
    for (int position = 0; position < 100; position++) {
      index.add(position, position % 10 - 5, position < 50 ? 42 : 43);
    }
    Keys keys = new Keys();
    keys.add(-1, 42);
    Set<Long> passed = new TreeSet<>();

    BloomVector.of(keys, shape(20))
        .probe(index, new Range(44, 55), (position, bucket, hash) -> passed.add(position));

    assertThat(passed).containsExactly(44L, 45L, 53L, 54L);
  }

  @Test
  void aMalformedVectorIsRefused() {
    Batch beyond = Batch.of(List.of(Reading.of("bucket", 0, "gap", 256)));

    assertThatIllegalArgumentException().isThrownBy(() -> BloomVector.read(beyond, shape(8)));
    assertThatIllegalArgumentException().isThrownBy(() -> BloomVector.read(beyond, shape(64)));
    assertThatIllegalArgumentException().isThrownBy(() -> BloomVector.read(beyond, shape(0)));
  }

  private List<Long> hashes(int count) {
    return random.longs(count, 0, Long.MAX_VALUE).boxed().toList();
  }

  private static BloomVector sent(List<Long> hashes, int bits) {
    Keys keys = new Keys();
    hashes.forEach(hash -> keys.add(0, hash));
    return BloomVector.read(BloomVector.of(keys, shape(bits)).toBatch(), shape(bits));
  }

  private static JoinShape shape(int bits) {
    return JoinShape.newBuilder().setBits(bits).build();
  }

  private static int bytes(BloomVector vector) {
    Message message = Message.of(Frame.newBuilder(), vector.toBatch());
    return new FrameWriter(Effort.SMALL).encode(message).remaining();
  }
}
