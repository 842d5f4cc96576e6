package dev.sluice.broker.net;

import static dev.sluice.broker.net.Rig.PING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import io.netty.channel.Channel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkTest {
  @ParameterizedTest
  @EnumSource(names = {"ONE_THREAD", "PORTABLE"})
  void aCrowdThatWaitsIsAcceptedBeforeTheLoopsNextTurn(Rig.Setup setup) throws Exception {
    List<Socket> crowd = new ArrayList<>();
    try (Rig rig = new Rig(setup)) {
      Loop loop = rig.network.loop();
      AtomicInteger accepted = new AtomicInteger();
      CompletableFuture<Integer> atNextTurn = new CompletableFuture<>();
      InetSocketAddress door =
          rig.network.serve(
              new InetSocketAddress(rig.address.getAddress(), 0),
              channel -> {
                accepted.incrementAndGet();
                loop.execute(() -> atNextTurn.complete(accepted.get()));
              });
      CompletableFuture<Void> busy = new CompletableFuture<>();
      CompletableFuture<Void> gathered = new CompletableFuture<>();
      loop.execute(
          () -> {
            busy.complete(null);
            gathered.join();
          });
      busy.join();
      try {
        for (int i = 0; i < 40; i++) {
          crowd.add(new Socket(door.getAddress(), door.getPort()));
        }
      } finally {
        gathered.complete(null);
      }
      assertThat(atNextTurn.get(End.PATIENCE_SECONDS, SECONDS)).isEqualTo(40);
    } finally {
      for (Socket socket : crowd) {
        socket.close();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Rig.Setup.class)
  void aDoorMayShortenTheBacklogOfAClientThatHasJustGone(Rig.Setup setup) throws Exception {
    try (Rig rig = new Rig(setup)) {
      CompletableFuture<Channel> gone = new CompletableFuture<>();
      InetSocketAddress door =
          rig.network.serve(
              new InetSocketAddress(rig.address.getAddress(), 0),
              channel -> channel.closeFuture().addListener(closed -> gone.complete(channel)));
      new Socket(door.getAddress(), door.getPort()).close();

      assertThat(gone.thenAcceptAsync(Network::keepBacklogShort, rig.network.loop()))
          .succeedsWithin(Duration.ofSeconds(End.PATIENCE_SECONDS));
    }
  }

  @ParameterizedTest
  @EnumSource(Rig.Setup.class)
  void aBusyPortIsNamedAndIsFreeAgainAtOnceAfterAClose(Rig.Setup setup) throws Exception {
    try (Rig second = new Rig(setup);
        Rig first = new Rig(setup)) {
      first.pair(true).acceptor().run(transport -> transport.close());
      assertThatThrownBy(() -> second.network.listen(first.address, transport -> null))
          .isInstanceOf(IOException.class)
          .hasMessage(
              "cannot listen on localhost:%d: address already in use", first.address.getPort());

      first.network.close();
      assertThat(second.network.listen(first.address, transport -> null)).isEqualTo(first.address);
    }
  }

  @ParameterizedTest
  @EnumSource(Rig.Setup.class)
  void aFailedDialSaysWhy(Rig.Setup setup) throws Exception {
    try (Rig rig = new Rig(setup);
        Socket unlistening = new Socket()) {
      unlistening.bind(new InetSocketAddress(rig.address.getAddress(), 0));
      assertThat(failure(rig, "127.0.0.1", unlistening.getLocalPort()))
          .isEqualTo("connection refused");
      assertThat(failure(rig, "127.0.0.1", 70_000)).contains("70000");
      // A malformed address fails with no question to a name server.
      assertThat(failure(rig, "[::x]", 1)).isEqualTo("unknown host [::x]");
    }
  }

  @ParameterizedTest
  @EnumSource(Rig.Setup.class)
  void everyDialEndsWhenTheOtherEndHangsUpAtOnce(Rig.Setup setup) throws Exception {
    try (Rig rig = new Rig(setup);
        ServerSocket proxy = new ServerSocket(0, 1, rig.address.getAddress())) {
      // A race, which the hang-up wins now and then.
      for (int dial = 0; dial < 300; dial++) {
        CompletableFuture<String> ended = new CompletableFuture<>();
        rig.network.dial(
            "127.0.0.1",
            proxy.getLocalPort(),
            transport -> {
              End end = new End(rig.network.loop(), transport);
              var unused = end.closed.thenAccept(ended::complete);
              return end;
            },
            ended::complete);
        proxy.accept().close();
        assertThat(ended.get(End.PATIENCE_SECONDS, SECONDS)).contains("closed");
      }
    }
  }

  private static String failure(Rig rig, String host, int port) throws Exception {
    CompletableFuture<String> reason = new CompletableFuture<>();
    rig.network.dial(host, port, transport -> null, reason::complete);
    return reason.get(End.PATIENCE_SECONDS, SECONDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "SSH-2.0", "\026\003\001", "\020\014\0", "\377\377\377\007", "\0"})
  void aStrangerIsDroppedAtItsFirstBytes(String opening) throws Exception {
    try (Rig rig = new Rig(Rig.Setup.ONE_THREAD);
        Socket socket = rig.socket()) {
      socket.getOutputStream().write(opening.getBytes(ISO_8859_1));
      assertThat(rig.nextAccepted().awaitClosed()).contains("does not speak Sluice");
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void onlyABareHelloOpensAConnection() throws Exception {
    Message laden = new Message(Rig.hello(false).frame(), List.of(Rig.noise(1, 2)));
    for (Message first : List.of(PING, laden)) {
      try (Rig rig = new Rig(Rig.Setup.ONE_THREAD);
          Socket socket = rig.socket()) {
        new FrameWriter(Effort.FAST).write(first, socket.getOutputStream());
        End end = rig.nextAccepted();
        assertThat(end.awaitClosed()).contains("does not speak Sluice");
        assertThat(end.arrivals).isEmpty();
      }
    }
  }

  @Test
  void anEndThatSaysNothingIsDropped() throws Exception {
    try (Rig rig = new Rig(Rig.Setup.ONE_THREAD, Duration.ofMillis(50));
        Socket socket = rig.socket()) {
      assertThat(rig.nextAccepted().awaitClosed()).contains("did not say hello");
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void badBytesCloseTheirOwnConnectionOnly(boolean link) throws Exception {
    try (Rig rig = new Rig(Rig.Setup.ONE_THREAD);
        Socket socket = rig.socket()) {
      End end = rig.greet(socket, link);
      Rig.Pair sound = rig.pair(link);
      socket.getOutputStream().write(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});

      assertThat(end.awaitClosed()).contains(link ? "cannot be decompressed" : "over the limit");
      sound.dialler().send(PING);
      assertThat(sound.acceptor().next().message()).isEqualTo(PING);
    }
  }

  @Test
  void longFramesShareABoundedRoomThatAClosedConnectionGivesBack() throws Exception {
    Message threeQuarters = Rig.slice(1, Rig.noise(1, Rig.UNFINISHED_BYTES / 8 * 3 / 4));
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    new FrameWriter(Effort.FAST).write(threeQuarters, frame);
    try (Rig rig = new Rig(Rig.Setup.ONE_THREAD)) {
      End stalled;
      try (Socket socket = rig.socket()) {
        stalled = rig.greet(socket, false);
        socket.getOutputStream().write(frame.toByteArray(), 0, frame.size() - 1);
        while (stalled.ask(Transport::bytesReceived) < frame.size()) {
          Thread.sleep(1);
        }
        Rig.Pair late = rig.pair(false);
        late.dialler().send(PING);
        late.dialler().send(threeQuarters);
        assertThat(late.acceptor().next().message()).isEqualTo(PING);
        assertThat(late.acceptor().awaitClosed()).contains("too many long frames");
      }
      stalled.awaitClosed();
      Rig.Pair next = rig.pair(false);
      next.dialler().send(threeQuarters);
      assertThat(next.acceptor().next().message().frame()).isEqualTo(threeQuarters.frame());
    }
  }

  @Test
  void tasksRunInOrderAndOneThatThrowsStopsNoOther() throws Exception {
    try (Network network = new Network()) {
      Loop loop = network.loop();
      List<String> ran = new ArrayList<>();
      CompletableFuture<Long> waitedNanos = new CompletableFuture<>();
      long start = loop.nanos();
      loop.execute(
          () -> {
            loop.schedule(Duration.ofMillis(20), () -> waitedNanos.complete(loop.nanos() - start));
            loop.execute(() -> ran.add("second"));
            loop.execute(() -> ran.add("third"));
            ran.add("first");
            throw new IllegalStateException("a bug");
          });
      assertThat(waitedNanos.get(End.PATIENCE_SECONDS, SECONDS)).isGreaterThanOrEqualTo(20_000_000);
      assertThat(ran).containsExactly("first", "second", "third");
    }
  }

  @Test
  void socketsAreServedWhileATaskKeepsQueueingItself() throws Exception {
    AtomicBoolean busy = new AtomicBoolean(true);
    try (Rig rig = new Rig(Rig.Setup.ONE_THREAD)) {
      spin(rig.network.loop(), busy);
      Rig.Pair pair = rig.pair(true);
      for (int i = 0; i < 100; i++) {
        pair.dialler().send(PING);
        assertThat(pair.acceptor().next().message()).isEqualTo(PING);
      }
      busy.set(false);
    }
  }

  private static void spin(Loop loop, AtomicBoolean busy) {
    if (busy.get()) {
      loop.execute(() -> spin(loop, busy));
    }
  }
}
