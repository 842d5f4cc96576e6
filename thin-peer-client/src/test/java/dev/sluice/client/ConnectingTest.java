package dev.sluice.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Refused;
import dev.sluice.readings.Reading;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a peer makes of servers that are not working brokers. */
@Timeout(30)
class ConnectingTest {
  private static final PeerOptions BRIEF =
      PeerOptions.defaults().closeTimeout(Duration.ofMillis(100)).onConnection(event -> {});

  private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();

  @AfterEach
  void hangUp() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "localhost", "localhost:0", "localhost:99999", "tcp://localhost:1"})
  void aMalformedAddressIsRefused(String address) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ThinPeer.connect(address))
        .withMessageContaining("is not a broker's address");
  }

  @Test
  void aFirstConnectionThatFailsNamesEachAddressAndItsCause() throws Exception {
    String gone = serve(new byte[0]);
    hangUp();
    String web = serve("HTTP/1.1 400 Bad Request\r\n".repeat(4).getBytes(UTF_8));

    assertThatExceptionOfType(SluiceException.class)
        .isThrownBy(() -> ThinPeer.connect(gone + ", " + web))
        .withMessageContainingAll(
            gone + " (Connection refused)", web + " (what listens there is not a Sluice broker)");
  }

  @Test
  void aSilentServerTimesOut() throws IOException {
    String silent = serve(new byte[0]);

    assertThatThrownBy(() -> ThinPeer.connect(silent, BRIEF.connectTimeout(Duration.ofMillis(200))))
        .hasMessageContaining("no answer in 200 ms");
  }

  @Test
  void aVersionMismatchAndARefusalAreNamed() throws IOException {
    String newer =
        serve(
            Frame.newBuilder()
                .setHello(Protocol.hello().setLowestVersion(8).setHighestVersion(9).setBroker(1)));
    String full = serve(Frame.newBuilder().setRefused(Refused.newBuilder().setReason("full")));

    assertThatThrownBy(() -> ThinPeer.connect(newer)).hasMessageContaining("versions 8 to 9");
    assertThatThrownBy(() -> ThinPeer.connect(full)).hasMessageContaining("it refused: full");
  }

  @Test
  void closingThrowsIfReadingsStayUnacknowledged() throws IOException {
    ThinPeer peer = ThinPeer.connect(serveHelloOnly(), BRIEF);
    Publisher closed = peer.publisher("closed");
    closed.publish(Reading.of("n", 1));
    peer.publisher("open").publish(Reading.of("n", 1));

    assertThatThrownBy(closed::close).hasMessageContaining("'closed', 0 are stored, 1 in doubt");
    assertThatThrownBy(peer::close)
        .hasMessageContaining("'open', 0 are stored, 1 in doubt")
        .hasMessageNotContaining("'closed'");
    assertThatThrownBy(peer::status).hasMessage("the peer is closed");
  }

  @Test
  void givingUpReleasesEveryCallThatWaits() throws Exception {
    List<ConnectionEvent.Kind> kinds = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> gaveUp = new CompletableFuture<>();
    PeerOptions options =
        BRIEF
            .giveUpAfter(Duration.ofMillis(300))
            .onConnection(
                event -> {
                  kinds.add(event.kind());
                  if (event.kind() == ConnectionEvent.Kind.GAVE_UP) {
                    gaveUp.complete(null);
                  }
                });
    try (ThinPeer peer = ThinPeer.connect(serveHelloOnly(), options)) {
      Publisher publisher = peer.publisher("s");
      publisher.publish(Reading.of("n", 1));
      CompletableFuture<Void> flushed = publisher.flushAsync();
      hangUp();

      assertThatThrownBy(() -> peer.subscribe("SELECT * FROM s", reading -> {}))
          .hasMessageStartingWith("gave up on the broker");
      assertThatThrownBy(flushed::join).hasMessageContaining("1 in doubt");
      gaveUp.join();
      assertThat(kinds).containsExactly(ConnectionEvent.Kind.values());
    }
  }

  @Test
  void aPublisherWithNoRoomBlocksUntilItIsInterrupted() throws Exception {
    ThinPeer peer = ThinPeer.connect(serveHelloOnly(), BRIEF);
    Publisher publisher = peer.publisher("s");
    Reading megabyte = Reading.of("blob", new byte[1 << 20]);
    for (int i = 0; i < 8; i++) {
      publisher.publish(megabyte);
    }

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> publisher.publish(megabyte)).hasMessage("interrupted while waiting");
    assertThat(Thread.interrupted()).isTrue();
    assertThatThrownBy(peer::close).hasMessageContaining("8 in doubt and 0 not stored");
  }

  private String serveHelloOnly() throws IOException {
    return serve(Frame.newBuilder().setHello(Protocol.hello().setBroker(1)));
  }

  private String serve(Frame.Builder frame) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new FrameWriter(Effort.FAST).write(Message.of(frame), bytes);
    return serve(bytes.toByteArray());
  }

  /** Starts a server that sends its first client these bytes, and reads nothing. */
  private String serve(byte[] bytes) throws IOException {
    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    opened.add(server);
    Runnable greet =
        () -> {
          try {
            Socket client = server.accept();
            opened.add(client);
            client.getOutputStream().write(bytes);
          } catch (IOException closedByTheTest) {
            // It had no client.
          }
        };
    Threads.create("test-server", true, greet).start();
    return "localhost:" + server.getLocalPort();
  }
}
