package dev.sluice.broker.net;

import static dev.sluice.broker.net.Rig.PING;
import static dev.sluice.broker.net.Rig.noise;
import static dev.sluice.broker.net.Rig.slice;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Refused;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Rig.Setup.class)
class TransportTest {
  private final Rig rig;

  TransportTest(Rig.Setup setup) throws Exception {
    rig = new Rig(setup);
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void messagesArriveInOrderAndBothEndsAgreeOnTheirBytes(boolean link) throws Exception {
    Rig.Pair pair = rig.pair(link);
    assertCarries(pair.dialler(), pair.acceptor());
    assertCarries(pair.acceptor(), pair.dialler());
  }

  private static void assertCarries(End from, End to) throws Exception {
    List<Message> sent =
        IntStream.range(0, 200)
            .mapToObj(i -> i % 3 == 0 ? PING : slice(i, noise(i, i % 20 == 1 ? 70_000 : i)))
            .toList();
    long before = to.ask(Transport::bytesReceived);
    List<Integer> metered = Collections.synchronizedList(new ArrayList<>());
    from.run(transport -> sent.forEach(message -> transport.send(message, metered::add)));

    List<Integer> counted = new ArrayList<>();
    for (Message message : sent) {
      End.Arrival arrival = to.next();
      assertThat(arrival.message().frame()).isEqualTo(message.frame());
      assertThat(words(arrival.message())).isEqualTo(words(message));
      counted.add(arrival.wireBytes());
    }
    assertThat(counted).isEqualTo(metered);
    long total = before + counted.stream().mapToLong(bytes -> bytes).sum();
    assertThat(to.ask(Transport::bytesReceived)).isEqualTo(total);
    to.send(PING);
    from.next();
    assertThat(from.ask(Transport::bytesSent)).isEqualTo(total);
  }

  private static long[][] words(Message message) {
    return message.batches().stream().map(b -> b.column(0).words()).toArray(long[][]::new);
  }

  @Test
  void messagesNotYetEncodedMakeItUnwritable() throws Exception {
    End end = rig.pair(false).dialler();
    boolean writable =
        end.ask(
            transport -> {
              transport.send(slice(1, noise(1, Connection.CLIENT_BACKLOG_BYTES / 8)));
              return transport.isWritable();
            });
    assertThat(writable).isFalse();
    assertThat(end.writableCalls.tryAcquire(End.PATIENCE_SECONDS, SECONDS)).isTrue();
    assertThat(end.ask(Transport::isWritable)).isTrue();
  }

  @Test
  void aStalledLinkHoldsLittleAndResumesWhenItIsRead() throws Exception {
    try (Socket socket = rig.socket()) {
      End end = rig.greet(socket, true);
      end.send(Rig.hello(true));
      int sent = 0;
      do {
        while (end.ask(Transport::isWritable)) {
          end.send(slice(1, noise(sent, 1024)));
          sent += 8 << 10;
          assertThat(sent).isLessThan(512 << 10);
        }
      } while (end.writableCalls.tryAcquire(200, MILLISECONDS));

      socket.getInputStream().skipNBytes(sent);
      assertThat(end.writableCalls.tryAcquire(End.PATIENCE_SECONDS, SECONDS)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPausedEndGetsEverythingOnceItResumesEvenAfterAClose(boolean link) throws Exception {
    Rig.Pair pair = rig.pair(link);
    End reader = pair.acceptor();
    reader.run(transport -> transport.setReading(false));
    pair.dialler()
        .run(
            transport -> {
              IntStream.range(0, 50).forEach(i -> transport.send(slice(i)));
              transport.close();
            });
    assertThat(reader.arrivals.poll(100, MILLISECONDS)).isNull();

    reader.run(transport -> transport.setReading(true));
    for (int i = 0; i < 50; i++) {
      assertThat(reader.next().message()).isEqualTo(slice(i));
    }
    assertThat(reader.awaitClosed()).isEqualTo("closed by the other end");
  }

  @Test
  void aFewBytesThatDecodeToGigabytesWaitWhileReadingIsPaused() throws Exception {
    try (Socket socket = rig.socket()) {
      End end = rig.greet(socket, false);
      end.afterMessage = transport -> transport.setReading(false);
      ByteArrayOutputStream burst = new ByteArrayOutputStream();
      FrameWriter writer = new FrameWriter(Effort.FAST);
      Batch heavy = Batch.of(500_000, List.of("x"), List.of(Column.constant(500_000, 1L)));
      writer.write(slice(1, heavy), burst);
      byte[] frame = burst.toByteArray();
      for (int i = 0; i < 1000; i++) {
        burst.write(frame);
      }
      socket.getOutputStream().write(burst.toByteArray());

      end.next();
      Thread.sleep(100);
      assertThat(end.arrivals.size()).isLessThan(3);
    }
  }

  @Test
  void aRefusalReachesAnEndThatIsStillSending() throws Exception {
    Message refused =
        Message.of(Frame.newBuilder().setRefused(Refused.newBuilder().setReason("no")));
    try (Socket socket = rig.socket()) {
      End end = rig.greet(socket, false);
      end.run(
          transport -> {
            transport.send(refused);
            transport.close();
            transport.send(PING);
          });
      new FrameWriter(Effort.FAST).write(slice(1, noise(1, 500_000)), socket.getOutputStream());

      InputStream in = new BufferedInputStream(socket.getInputStream());
      FrameReader reader = new FrameReader();
      assertThat(reader.read(in)).isEqualTo(refused);
      assertThat(reader.read(in)).isNull();
      assertThat(end.awaitClosed()).isEqualTo("closed by this broker");
      assertThat(end.arrivals).isEmpty();
    }
  }

  @Test
  void anEndThatHasStoppedSendingStillGetsMoreThanItsSocketHolds() throws Exception {
    Message large = slice(1, noise(1, 1_000_000));
    try (Socket socket = rig.socket()) {
      End end = rig.greet(socket, false);
      end.run(transport -> transport.setReading(false));
      new FrameWriter(Effort.FAST).write(PING, socket.getOutputStream());
      socket.shutdownOutput();
      assertThat(end.arrivals.poll(100, MILLISECONDS)).isNull();
      end.send(large);
      Message got = new FrameReader().read(new BufferedInputStream(socket.getInputStream()));
      assertThat(got).isNotNull();
      assertThat(Arrays.deepEquals(words(got), words(large))).isTrue();
    }
  }

  @Test
  void aListenerThatThrowsLosesItsOwnConnectionOnly() throws Exception {
    Rig.Pair broken = rig.pair(true);
    Rig.Pair sound = rig.pair(true);
    broken.acceptor().afterMessage =
        transport -> {
          throw new IllegalStateException("a bug");
        };
    broken.dialler().send(PING);

    assertThat(broken.acceptor().awaitClosed()).contains("a bug");
    assertThat(broken.dialler().awaitClosed()).isEqualTo("closed by the other end");
    sound.dialler().send(PING);
    assertThat(sound.acceptor().next().message()).isEqualTo(PING);
  }

  @Test
  void aMessageThatNoFrameCanHoldClosesTheConnectionAfterItsForerunners() throws Exception {
    Rig.Pair pair = rig.pair(false);
    pair.dialler()
        .run(
            transport -> {
              transport.send(PING);
              transport.send(slice(1, noise(1, Protocol.MAX_FRAME_BYTES / 8)));
              transport.send(PING);
            });
    assertThat(pair.dialler().awaitClosed()).contains("over the limit");
    pair.acceptor().awaitClosed();
    assertThat(pair.acceptor().arrivals).extracting(End.Arrival::message).containsExactly(PING);
  }

  @Test
  void aResetEndsAConnectionThatIsPausedAndBackedUp() throws Exception {
    End end;
    try (Socket socket = rig.socket()) {
      end = rig.greet(socket, false);
      end.run(transport -> transport.setReading(false));
      end.send(slice(1, noise(1, 1_000_000)));
      assertThat(socket.getInputStream().read()).isNotNegative();
      socket.setSoLinger(true, 0);
    }
    assertThat(end.awaitClosed()).containsAnyOf("reset", "broken pipe", "closed");
  }
}
