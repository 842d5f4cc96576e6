package dev.sluice.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.log.Lineage;
import dev.sluice.broker.log.Log;
import java.nio.ByteBuffer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * One partition of somebody else's topic, as an origin. A record's position is its offset, so
 * positions skip. A topic that is deleted and made again has another id, and so other origins.
 *
 * @param firstOffset where the partition began when it was first met. Nobody lacks what lay before
 */
record Source(long id, String stream, TopicPartition place, Uuid topicId, long firstOffset) {
  static final String KEY_PREFIX = "source/";

  /** Kafka does not say what a partition's records take, so each is taken to be of this size. */
  static final long BYTES_PER_RECORD = 256;

  static long idOf(long site, String stream, Uuid topicId, int partition) {
    return Names.hash(site + "/" + topicId + "/" + partition + "/" + stream) | 1;
  }

  /** An offset is never used twice, so the log has one epoch. */
  Log.OriginState at(long head) {
    return new Log.OriginState(
        id, stream, Lineage.NONE.begin(id, 0), head, head * BYTES_PER_RECORD);
  }

  String key() {
    return KEY_PREFIX + Long.toHexString(id);
  }

  /** Returns the key of its {@link Arrivals}. */
  String arrivalsKey() {
    return "arrivals/" + Long.toHexString(id);
  }

  /** No topic's name has a space, so one parts it from the stream's. */
  byte[] toBytes() {
    byte[] names = (place.topic() + " " + stream).getBytes(UTF_8);
    return ByteBuffer.allocate(4 * Long.BYTES + Integer.BYTES + names.length)
        .putLong(id)
        .putLong(topicId.getMostSignificantBits())
        .putLong(topicId.getLeastSignificantBits())
        .putLong(firstOffset)
        .putInt(place.partition())
        .put(names)
        .array();
  }

  static Source parse(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    long id = in.getLong();
    Uuid topicId = new Uuid(in.getLong(), in.getLong());
    long firstOffset = in.getLong();
    int partition = in.getInt();
    String[] names = UTF_8.decode(in).toString().split(" ", 2);
    return new Source(id, names[1], new TopicPartition(names[0], partition), topicId, firstOffset);
  }
}
