package dev.sluice.proto;

import static dev.sluice.proto.Samples.contents;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Publish;
import dev.sluice.proto.wire.Slice;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RoundTripTest {
  @Property(tries = 5000, seed = "1")
  void integersComeBackExactly(@ForAll long seed, @ForAll Effort effort) {
    int count = new Random(seed).nextInt(400);
    long[] values = LongStream.generate(new Samples(seed).longs()).limit(count).toArray();
    Output out = new Output(effort, 0);
    Integers.write(out, values, count);
    Input in = new Input(out.array(), 0, out.size());
    assertThat(Integers.read(in, count)).isEqualTo(values);
    assertThat(in.remaining()).isZero();
  }

  @Property(tries = 600, seed = "2")
  void messagesComeBackHoweverTheBytesAreCut(@ForAll long seed, @ForAll Effort effort)
      throws IOException {
    Samples samples = new Samples(seed);
    FrameWriter writer = new FrameWriter(effort);
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    List<Message> sent = new ArrayList<>();
    List<Integer> lengths = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Batch[] batches = new Batch[i];
      Arrays.setAll(batches, b -> samples.batch(300));
      sent.add(Message.of(Frame.newBuilder().setSlice(Slice.newBuilder().setFlow(i)), batches));
      lengths.add(writer.write(sent.get(i), wire));
    }

    FrameReader blocking = new FrameReader();
    ByteArrayInputStream stream = new ByteArrayInputStream(wire.toByteArray());
    FrameReader pushed = new FrameReader();
    ByteBuffer bytes = ByteBuffer.wrap(wire.toByteArray());
    Random cuts = new Random(seed);
    for (int i = 0; i < sent.size(); i++) {
      assertSame(blocking.read(stream), sent.get(i));
      int start = bytes.position();
      Message got = null;
      while (got == null) {
        bytes.limit(Math.min(bytes.capacity(), bytes.position() + cuts.nextInt(300)));
        got = pushed.read(bytes);
      }
      assertSame(got, sent.get(i));
      assertThat(bytes.position() - start).isEqualTo(lengths.get(i));
    }
    assertThat(blocking.read(stream)).isNull();
  }

  @Property(tries = 600, seed = "3")
  void storedBatchesGiveTheWantedColumns(@ForAll long seed, @ForAll boolean times) {
    Batch batch = new Samples(seed).batch(300);
    byte[] stored = BatchCodec.encode(batch);
    byte[] padded = new byte[stored.length + 5];
    System.arraycopy(stored, 0, padded, 3, stored.length);
    Predicate<String> wanted = name -> (name.hashCode() + seed) % 3 != 0;

    Batch got = BatchCodec.decode(padded, 3, stored.length, wanted, times);

    Batch expected = batch.keepFields(wanted);
    assertThat(contents(got)).isEqualTo(contents(times ? expected : expected.withTimes(null)));
  }

  @Property(tries = 500, seed = "4")
  void encoderAndDecoderPayTheSameBudget(@ForAll long seed, @ForAll Effort effort) {
    Batch batch = new Samples(seed).batch(100);
    for (int i = 0; i < batch.width(); i++) {
      Output out = new Output(effort, 0);
      Columns.write(out, batch.column(i), 0);
      Input in = new Input(out.array(), 0, out.size());
      Columns.read(in, batch.size(), 0);
      assertThat(in.budget.leftBytes()).isEqualTo(out.budget.leftBytes());
    }
  }

  @Property
  void wholeDoublesComeBackOnBothSidesOfTheQuickConversion(
      @ForAll Effort effort, @ForAll boolean negative) {
    for (int power = 49; power <= 54; power++) {
      double edge = Math.scalb(negative ? -1.0 : 1.0, power);
      long[] bits =
          LongStream.rangeClosed(-8, 8)
              .map(step -> Double.doubleToRawLongBits(edge + (double) step))
              .toArray();
      for (int count = 1; count <= bits.length; count++) {
        Output out = new Output(effort, 0);
        Doubles.write(out, bits, count);
        assertThat(Doubles.read(new Input(out.array(), 0, out.size()), count))
            .isEqualTo(Arrays.copyOf(bits, count));
      }
    }
  }

  @Example
  void theFrameInTheDocsIsWhatIsWritten() throws IOException {
    Frame.Builder publish =
        Frame.newBuilder().setPublish(Publish.newBuilder().setStream("w").setSequence(1));
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    new FrameWriter(Effort.FAST)
        .write(Message.of(publish, Batch.of(List.of(Reading.of("t", 21.5)))), wire);
    assertThat(HexFormat.ofDelimiter(" ").formatHex(wire.toByteArray()))
        .isEqualTo("12 07 2a 05 0a 01 77 18 01 01 04 01 02 74 04 01 ae 03 00");
  }

  private static void assertSame(Message got, Message sent) {
    assertThat(got.frame()).isEqualTo(sent.frame());
    assertThat(got.batches().stream().map(Samples::contents).toList())
        .isEqualTo(sent.batches().stream().map(Samples::contents).toList());
  }
}
