package dev.sluice.benchmarks.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.benchmarks.contender.Kafka;
import dev.sluice.benchmarks.contender.Payload;
import dev.sluice.benchmarks.rig.Rig;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.Stores;

/**
 * Kafka Streams at its best: records are keyed by device, so nothing is repartitioned; the store is
 * in memory, behind the cache; and the means go straight to the check, not through a topic.
 */
final class StreamsAverager implements Averager {
  private static final Duration SIZE = Duration.ofMillis(Minute.MILLIS);
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final KafkaProducer<byte[], byte[]> producer;
  private final byte[][] keys;
  private final byte[][] values;

  StreamsAverager(Rig rig, Minute minute, Payload payload) throws Exception {
    Kafka kafka = new Kafka(rig, Kafka.Durability.PAGE_CACHE, payload);
    KafkaStreams streams =
        rig.own(new KafkaStreams(topology(minute, payload), settings(rig, kafka)));
    streams.start();
    Rig.await("Kafka Streams to start", () -> streams.state() == KafkaStreams.State.RUNNING);
    producer = kafka.newProducer();
    keys = minute.samples.stream().map(s -> s.device().getBytes(UTF_8)).toArray(byte[][]::new);
    values = payload.encodeAll(minute.samples);
  }

  private static Properties settings(Rig rig, Kafka kafka) {
    Properties settings = new Properties();
    settings.setProperty("application.id", "means");
    settings.setProperty("bootstrap.servers", kafka.address());
    settings.setProperty("state.dir", rig.file("streams").toString());
    settings.setProperty("statestore.cache.max.bytes", Integer.toString(64 << 20));
    // The cache gives up its results at a commit. By default a trial would wait 30 s for that.
    settings.setProperty("commit.interval.ms", "100");
    settings.setProperty("max.poll.records", "10000");
    settings.setProperty("max.partition.fetch.bytes", Integer.toString(4 << 20));
    settings.setProperty("receive.buffer.bytes", Integer.toString(1 << 20));
    // Of no effect without global tables, but Kafka Streams warns unless it is set.
    settings.setProperty("processing.exception.handler.global.enabled", "true");
    return settings;
  }

  /** A window's state is its count and its sum, in 16 bytes. */
  private static Topology topology(Minute minute, Payload payload) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(Kafka.TOPIC, Consumed.with(Serdes.String(), Serdes.ByteArray()))
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeAndGrace(SIZE, GRACE))
        .aggregate(
            () -> new byte[Long.BYTES + Double.BYTES],
            (device, reading, state) -> {
              ByteBuffer old = ByteBuffer.wrap(state);
              return ByteBuffer.allocate(state.length)
                  .putLong(old.getLong() + 1)
                  .putDouble(old.getDouble() + payload.decode(reading).temperature())
                  .array();
            },
            Materialized.<String, byte[]>as(
                    Stores.inMemoryWindowStore("means", SIZE.plus(GRACE), SIZE, false))
                .withKeySerde(Serdes.String())
                .withValueSerde(Serdes.ByteArray())
                .withCachingEnabled())
        .toStream()
        .foreach(
            (key, state) -> {
              ByteBuffer in = ByteBuffer.wrap(state);
              long count = in.getLong();
              minute.onMean(
                  key.window().start(), key.key(), count, in.getDouble() / (double) count);
            });
    return builder.build();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A failed send shows as means that never come.
  public void publish(int index, long timeMillis) {
    producer.send(new ProducerRecord<>(Kafka.TOPIC, 0, timeMillis, keys[index], values[index]));
  }

  @Override
  public void flush() {
    producer.flush();
  }
}
