package dev.sluice.broker.net;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.edge.Transport;
import dev.sluice.proto.Effort;
import dev.sluice.proto.FrameWriter;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Ping;
import dev.sluice.proto.wire.Slice;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/** A network that listens on loopback, and ways to connect to it. */
final class Rig implements AutoCloseable {
  static final int UNFINISHED_BYTES = 4 << 20;
  static final Message PING = Message.of(Frame.newBuilder().setPing(Ping.getDefaultInstance()));

  /** With several threads, sockets lie off the core's thread. */
  enum Setup {
    ONE_THREAD,
    MANY_THREADS,
    PORTABLE
  }

  record Pair(End dialler, End acceptor) {}

  final Network network;
  final InetSocketAddress address;

  private final BlockingQueue<End> accepted = new LinkedBlockingQueue<>();
  private final List<End> ends = new CopyOnWriteArrayList<>();

  Rig(Setup setup) throws IOException {
    this(setup, Duration.ofMinutes(1));
  }

  Rig(Setup setup, Duration helloLimit) throws IOException {
    network =
        new Network(
            setup == Setup.PORTABLE ? Sockets.portable() : Sockets.best(),
            setup == Setup.MANY_THREADS ? 8 : 1,
            helloLimit,
            new UnfinishedFrames(UNFINISHED_BYTES));
    address =
        network.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), on -> track(on, accepted));
  }

  static Message hello(boolean link) {
    return Message.of(Frame.newBuilder().setHello(Protocol.hello().setBroker(link ? 7 : 0)));
  }

  static Message slice(int flow, Batch... batches) {
    return Message.of(Frame.newBuilder().setSlice(Slice.newBuilder().setFlow(flow)), batches);
  }

  /** Returns a batch that takes eight bytes a row, however it is encoded. */
  static Batch noise(long seed, int rows) {
    Column column = Column.of(rows, Kind.INTEGER, new Random(seed).longs(rows).toArray());
    return Batch.of(rows, List.of("noise"), List.of(column));
  }

  /** Connects the network to itself, and exchanges Hellos. */
  Pair pair(boolean link) throws InterruptedException {
    BlockingQueue<End> dialled = new LinkedBlockingQueue<>();
    network.dial("localhost", address.getPort(), on -> track(on, dialled), reason -> {});
    End dialler = take(dialled);
    End acceptor = nextAccepted();
    dialler.send(hello(link));
    assertThat(acceptor.next().message()).isEqualTo(hello(link));
    acceptor.send(hello(true));
    assertThat(dialler.next().message()).isEqualTo(hello(true));
    return new Pair(dialler, acceptor);
  }

  Socket socket() throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(32 << 10);
    socket.setSoTimeout(1000 * End.PATIENCE_SECONDS);
    socket.connect(address);
    return socket;
  }

  /** Says Hello on a plain socket, and returns the network's end of it. */
  End greet(Socket socket, boolean link) throws IOException, InterruptedException {
    new FrameWriter(Effort.FAST).write(hello(link), socket.getOutputStream());
    End end = nextAccepted();
    end.next();
    return end;
  }

  End nextAccepted() throws InterruptedException {
    return take(accepted);
  }

  @Override
  public void close() {
    network.close();
    assertThat(ends).allMatch(End::keptContract).allMatch(end -> end.closed.isDone());
  }

  private End track(Transport transport, BlockingQueue<End> queue) {
    End end = new End(network.loop(), transport);
    ends.add(end);
    queue.add(end);
    return end;
  }

  private static End take(BlockingQueue<End> queue) throws InterruptedException {
    End end = queue.poll(End.PATIENCE_SECONDS, SECONDS);
    assertThat(end).as("a connection").isNotNull();
    return end;
  }
}
