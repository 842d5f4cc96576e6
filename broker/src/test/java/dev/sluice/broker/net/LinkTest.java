package dev.sluice.broker.net;

import static dev.sluice.broker.net.Rig.PING;
import static dev.sluice.broker.net.Rig.slice;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameReader;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LinkTest {
  private final Rig rig;

  LinkTest() throws Exception {
    rig = new Rig(Rig.Setup.ONE_THREAD);
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void anHourOfPingsBothWaysTakesUnderTenKilobytes() throws Exception {
    Rig.Pair pair = rig.pair(true);
    for (long i = Duration.ofHours(1).dividedBy(Protocol.PING_INTERVAL); i > 0; i--) {
      pair.dialler().send(PING);
      pair.acceptor().next();
      pair.acceptor().send(PING);
      pair.dialler().next();
    }
    long bytes =
        pair.dialler().ask(Transport::bytesReceived)
            + pair.acceptor().ask(Transport::bytesReceived);
    assertThat(bytes).isLessThan(10_000);
  }

  @Test
  void textThatHasCrossedCostsLittleInALaterFrame() throws Exception {
    byte[] noise = new byte[500];
    new Random(1).nextBytes(noise);
    Message message =
        slice(1, Batch.of(List.of(Reading.of("id", HexFormat.of().formatHex(noise)))));
    Rig.Pair pair = rig.pair(true);
    pair.dialler().send(message);
    pair.dialler().send(message);
    assertThat(pair.acceptor().next().wireBytes()).isGreaterThan(500);
    assertThat(pair.acceptor().next().wireBytes()).isLessThan(30);
  }

  @Test
  void whatALinkSendsAfterItsHelloIsAPlainZstdStream() throws Exception {
    try (Socket socket = rig.socket()) {
      End end = rig.greet(socket, true);
      end.send(Rig.hello(true));
      end.send(slice(5));
      FrameReader reader = new FrameReader();
      assertThat(reader.read(socket.getInputStream())).isEqualTo(Rig.hello(true));
      try (InputStream plain = new ZstdInputStream(socket.getInputStream())) {
        assertThat(reader.read(plain)).isEqualTo(slice(5));
      }
    }
  }

  @Test
  void aLinkIsReadHoweverItsBytesAreCut() throws Exception {
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    Message zeros = slice(2, Batch.of(List.of(Reading.of("blank", new byte[400_000]))));
    FrameWriter writer = new FrameWriter(Effort.SMALL);
    writer.write(Rig.hello(true), wire);
    byte[] bytes;
    try (OutputStream zstd = new ZstdOutputStream(wire).setWindowLog(Compressor.WINDOW_LOG)) {
      for (Message message : List.of(PING, zeros, slice(3))) {
        writer.write(message, zstd);
      }
      zstd.flush();
      bytes = wire.toByteArray();
    }
    for (int piece : new int[] {1, 7, bytes.length}) {
      try (Socket socket = rig.socket()) {
        End end = rig.nextAccepted();
        for (int at = 0; at < bytes.length; at += piece) {
          socket.getOutputStream().write(bytes, at, Math.min(piece, bytes.length - at));
          end.run(Transport::address);
        }
        assertThat(end.next().message()).isEqualTo(Rig.hello(true));
        assertThat(end.next().message()).isEqualTo(PING);
        assertThat(end.next().message().batches().get(0).readings())
            .isEqualTo(zeros.batches().get(0).readings());
        assertThat(end.next().message()).isEqualTo(slice(3));
      }
    }
  }

  @Test
  void aFewBytesThatHoldAFloodOfFramesDoNotHoldUpTheLoop() throws Exception {
    ByteArrayOutputStream pings = new ByteArrayOutputStream();
    FrameWriter writer = new FrameWriter(Effort.SMALL);
    int count = 1 << 20;
    for (int i = 0; i < count; i++) {
      writer.write(PING, pings);
    }
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    try (OutputStream zstd = new ZstdOutputStream(wire).setWindowLog(Compressor.WINDOW_LOG);
        Socket socket = rig.socket()) {
      pings.writeTo(zstd);
      zstd.flush();
      End end = rig.greet(socket, true);
      end.afterMessage =
          transport -> {
            if (end.arrivals.isEmpty()) {
              rig.network.loop().execute(transport::close);
            }
          };
      wire.writeTo(socket.getOutputStream());
      end.awaitClosed();
      assertThat(end.arrivals.size()).isBetween(1, count / 2);
    }
  }

  @Test
  void aStreamThatWantsALargerWindowIsRefused() throws Exception {
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    try (OutputStream zstd = new ZstdOutputStream(wire).setWindowLog(Compressor.WINDOW_LOG + 1);
        Socket socket = rig.socket()) {
      End end = rig.greet(socket, true);
      new FrameWriter(Effort.SMALL).write(PING, zstd);
      zstd.flush();
      wire.writeTo(socket.getOutputStream());
      assertThat(end.awaitClosed()).contains("too much memory");
    }
  }
}
