package dev.sluice.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** More MQTT subscribers that stop reading than a small broker could keep messages for. */
@Timeout(120)
class MqttStallIT extends OwnNetwork {
  private final List<Socket> sockets = new ArrayList<>();
  private Site site;
  private int port;

  @BeforeEach
  void startASmallBroker() {
    site =
        sandbox
            .site("small")
            .under("JAVA_OPTS='-Xmx128m -XX:MaxDirectMemorySize=48m' exec")
            .with("--http off --mqtt 127.0.0.1:0")
            .start();
    port = Integer.parseInt(site.process().said("MQTT is on 127.0.0.1:(\\d+)"));
  }

  @AfterEach
  void itNeverRanOutOfMemory() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    assertThat(site.process().err()).doesNotContain("OutOf", "\tat ");
  }

  @Test
  void eachOnALargeMessageOfItsOwn() throws IOException {
    int bytes = 2 << 20;
    Client publisher = new Client();
    for (int i = 0; i < 80; i++) {
      new Client().subscribe("own/" + i);
      publisher.publish("own/" + i, i, bytes);
    }
    Client reader = new Client().subscribe("read");

    publisher.publish("read", 1, 100).publish("read", 2, bytes);

    assertThat(List.of(reader.nextNumber(), reader.nextNumber())).containsExactly(1, 2);
    assertThat(site.status().getCountersOrThrow("mqtt_stalled_clients_closed")).isPositive();
  }

  @Test
  void allOnTheSameMessagesAndNoneLosesAny() throws IOException {
    List<Client> crowd = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      crowd.add(new Client().subscribe("all"));
    }
    Client publisher = new Client();
    int count = 40;
    for (int i = 0; i < count; i++) {
      publisher.publish("all", i, i % 10 == 9 ? 1 << 20 : 8000);
    }

    for (Client client : List.of(crowd.get(0), crowd.get(crowd.size() - 1))) {
      for (int i = 0; i < count; i++) {
        assertThat(client.nextNumber()).isEqualTo(i);
      }
    }
    assertThat(site.status().getCountersOrThrow("mqtt_stalled_clients_closed")).isZero();
  }

  /** Speaks 3.1.1 and reads only when told to, as no library's client does. */
  private final class Client {
    private final Socket socket = new Socket();
    private final DataInputStream in;

    Client() throws IOException {
      sockets.add(socket);
      socket.setReceiveBufferSize(8 << 10);
      socket.setSoTimeout(100_000);
      socket.setTcpNoDelay(true);
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      in = new DataInputStream(socket.getInputStream());
      // A clean session with no id and no keep-alive.
      ask(0x10, text("MQTT"), new byte[] {4, 2, 0, 0}, text(""));
    }

    Client subscribe(String topic) throws IOException {
      return ask(0x82, new byte[] {0, 1}, text(topic), new byte[] {0});
    }

    /** Publishes, at QoS 1, a payload that ends in a number. */
    Client publish(String topic, int number, int bytes) throws IOException {
      byte[] payload = ByteBuffer.allocate(bytes).putInt(bytes - Integer.BYTES, number).array();
      return ask(0x32, text(topic), new byte[] {0, 1}, payload);
    }

    int nextNumber() throws IOException {
      byte[] body = nextBody();
      return ByteBuffer.wrap(body).getInt(body.length - Integer.BYTES);
    }

    /** MQTT writes a packet's length as Protocol Buffers do that of a field. */
    private Client ask(int firstByte, byte[]... fields) throws IOException {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      List.of(fields).forEach(body::writeBytes);
      CodedOutputStream out = CodedOutputStream.newInstance(socket.getOutputStream());
      out.writeRawByte(firstByte);
      out.writeByteArrayNoTag(body.toByteArray());
      out.flush();
      nextBody();
      return this;
    }

    private byte[] nextBody() throws IOException {
      in.readByte();
      return in.readNBytes(CodedInputStream.readRawVarint32(in.readUnsignedByte(), in));
    }

    private static byte[] text(String text) {
      byte[] bytes = text.getBytes(UTF_8);
      return ByteBuffer.allocate(Short.BYTES + bytes.length)
          .putShort((short) bytes.length)
          .put(bytes)
          .array();
    }
  }
}
