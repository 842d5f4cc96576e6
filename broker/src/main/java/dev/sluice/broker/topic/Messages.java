package dev.sluice.broker.topic;

import static java.util.Objects.requireNonNull;

import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Reads a batch of MQTT messages, as {@link MessageBuilder} lays it out. Each has a topic and a
 * payload, and any <em>attributes</em> that the MQTT server gave it. All of these are columns of
 * the {@link Envelope}. SQL calls the attribute {@code qos} {@code @mqtt_qos}.
 */
public final class Messages {
  /** The stream that holds all of a broker's messages. No client can publish to it by this name. */
  public static final String STREAM = Envelope.TOPICS_STREAM;

  /** The attribute for the QoS that a message was published with: an integer. */
  public static final String QOS = attribute("qos");

  /** The attribute for its RETAIN flag: a boolean. */
  public static final String RETAIN = attribute("retain");

  /** The attribute for its properties, in version 5: bytes. */
  public static final String PROPERTIES = attribute("properties");

  private final Batch batch;
  private final @Nullable Column topics;
  private final @Nullable Column payloads;

  /** Views a batch, which may have been read with only some of its columns. */
  public Messages(Batch batch) {
    this.batch = batch;
    this.topics = batch.column(Envelope.TOPIC);
    this.payloads = batch.column(Envelope.RAW);
  }

  /** Returns the column of an attribute, whose name is of small letters and underscores. */
  public static String attribute(String name) {
    return Envelope.column(Envelope.ATTRIBUTE_PREFIX + name);
  }

  public int size() {
    return batch.size();
  }

  public String topic(int row) {
    return (String) requireNonNull(requireNonNull(topics).get(row));
  }

  /** Returns the payload uncopied: never write to it. */
  public byte[] payload(int row) {
    return (byte[]) requireNonNull(requireNonNull(payloads).get(row));
  }

  /** Returns an attribute, or null if the message lacks it. */
  public @Nullable Object get(int row, String attribute) {
    Column column = batch.column(attribute);
    return column == null ? null : column.get(row);
  }

  /** Returns an integer attribute, or a boolean one as 0 or 1; 0 if the message lacks it. */
  public long word(int row, String attribute) {
    Column column = batch.column(attribute);
    return column == null || column.kind(row) == Kind.ABSENT ? 0 : column.words()[row];
  }
}
