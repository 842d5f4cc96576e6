package dev.sluice.benchmarks.mqtt;

import dev.sluice.benchmarks.contender.Payload;
import dev.sluice.benchmarks.rig.Sample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Publishers that send as fast as they may, each under its own topic, and subscribers to them all.
 * Each subscriber checks that it gets every publisher's payloads once, in order and byte for byte.
 * A trial ends only when all is acknowledged and delivered.
 */
final class Load implements AutoCloseable {
  private static final int WINDOW = 20;
  private static final int LAP = 1 << 16;
  private static final String TOPIC = "tele/%03d/SENSOR";
  private static final int TOPIC_BYTES = TOPIC.formatted(0).length();
  private static final int NUMBER_OFFSET = Short.BYTES + TOPIC.indexOf('%');

  /** At QoS 0 nothing else holds publishers back, and a broker would drop or queue without end. */
  private static final int MAX_UNDELIVERED = 20_000;

  /**
   * A kind of traffic.
   *
   * @param lasting whether the subscribers' sessions outlive their connections
   */
  record Shape(int qos, int publishers, int subscribers, boolean lasting) {}

  private final Shape shape;
  private final Clients clients = new Clients();
  private final List<ByteBuffer> payloads;
  private final List<Publisher> publishers = new ArrayList<>();
  private final List<Subscriber> subscribers = new ArrayList<>();
  private int ready;
  private long sent;
  private long acknowledged;

  /** Connects them all. */
  Load(int port, Shape shape) throws IOException {
    this.shape = shape;
    payloads =
        Sample.generate(LAP, 1).stream().map(Payload.JSON::encode).map(ByteBuffer::wrap).toList();
    for (int i = 0; i < shape.subscribers(); i++) {
      subscribers.add(new Subscriber(port, i));
    }
    for (int i = 0; i < shape.publishers(); i++) {
      publishers.add(new Publisher(port, i));
    }
    while (ready < subscribers.size() + publishers.size()) {
      clients.poll();
    }
  }

  /** Publishes for a time, and returns the messages published a second. */
  double run(Duration time) throws IOException {
    long start = System.nanoTime();
    long before = sent;
    for (int next = 0; System.nanoTime() - start < time.toNanos(); ) {
      long room = MAX_UNDELIVERED / Math.max(1, subscribers.size()) - (sent - delivered());
      for (int i = 0; i < publishers.size() && room >= WINDOW; i++) {
        room -= publishers.get(next).publish();
        next = (next + 1) % publishers.size();
      }
      clients.poll();
    }
    while (delivered() < sent || (shape.qos() > 0 && acknowledged < sent)) {
      clients.poll();
    }
    return (sent - before) * 1e9 / (System.nanoTime() - start);
  }

  @Override
  public void close() throws IOException {
    clients.close();
  }

  private long delivered() {
    return subscribers.stream().mapToLong(each -> each.total).min().orElse(sent);
  }

  private ByteBuffer payload(int publisher, long sequence) {
    return payloads.get((int) (((long) publisher * LAP / shape.publishers() + sequence) % LAP));
  }

  private static short idOf(long sequence) {
    return (short) (sequence % 0xFFFF + 1);
  }

  private final class Publisher extends Client {
    private final int number;
    private final byte[] topic;
    private final ByteBuffer body = ByteBuffer.allocate(1 << 10);
    private long sequence;
    private long answered;

    Publisher(int port, int number) throws IOException {
      super(clients.selector, port, "publisher-" + number, true, 8 << 10);
      this.number = number;
      this.topic =
          putText(ByteBuffer.allocate(Short.BYTES + TOPIC_BYTES), TOPIC.formatted(number)).array();
    }

    /** Fills its window with one write, and returns how many that took. */
    int publish() throws IOException {
      int count = out.position() > 0 ? 0 : (int) (WINDOW - (sequence - answered));
      for (int i = 0; i < count; i++, sequence++) {
        body.clear().put(topic);
        if (shape.qos() > 0) {
          body.putShort(idOf(sequence));
        }
        putPacket(
            out, PUBLISH << 4 | shape.qos() << 1, body.put(payload(number, sequence).array()));
      }
      answered = shape.qos() == 0 ? sequence : answered;
      sent += count;
      flush();
      return count;
    }

    @Override
    void onPacket(int type, ByteBuffer packet) {
      if (type == CONNACK) {
        requireAccepted(type, packet);
        ready++;
      } else if (type == PUBACK && packet.getShort() == idOf(answered++)) {
        acknowledged++;
      } else {
        throw new IllegalStateException("publisher " + number + " got an answer out of turn");
      }
    }
  }

  private final class Subscriber extends Client {
    private final long[] had = new long[shape.publishers()];
    private long total;

    Subscriber(int port, int number) throws IOException {
      super(clients.selector, port, "subscriber-" + number, !shape.lasting(), 256 << 10);
      subscribe("tele/+/SENSOR", shape.qos());
    }

    @Override
    void onPacket(int type, ByteBuffer packet) {
      if (type != PUBLISH) {
        requireAccepted(type, packet);
        ready += type == SUBACK ? 1 : 0;
        return;
      }
      int publisher = 0;
      for (int i = 0; i < 3; i++) {
        publisher = 10 * publisher + packet.get(packet.position() + NUMBER_OFFSET + i) - '0';
      }
      packet.position(packet.position() + Short.BYTES + TOPIC_BYTES);
      if (shape.qos() > 0) {
        out.put((byte) (PUBACK << 4)).put((byte) Short.BYTES).putShort(packet.getShort());
      }
      if (!packet.equals(payload(publisher, had[publisher]++))) {
        throw new IllegalStateException(
            "a message of publisher " + publisher + " is missing, repeated or changed");
      }
      total++;
    }
  }
}
