package dev.sluice.broker.topic;

import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Envelope;

/**
 * Gathers MQTT messages into a batch for {@link Messages#STREAM}, and is then ready for the next.
 * It never looks inside a payload. For one thread.
 */
public final class MessageBuilder {
  private final BatchBuilder batch = new BatchBuilder();

  /** Makes an empty builder. */
  public MessageBuilder() {}

  /** Adds a message, whose payload the caller gives up, and returns its row. */
  public int add(String topic, byte[] payload) {
    int row = batch.size();
    batch.field(Envelope.TOPIC).setText(row, topic);
    batch.field(Envelope.RAW).set(row, payload);
    batch.endRow();
    return row;
  }

  /**
   * Returns the column of an {@link Messages#attribute}, in which to set the rows that have it. It
   * is valid until {@link #build}.
   */
  public ColumnBuilder column(String attribute) {
    return batch.field(attribute);
  }

  public int size() {
    return batch.size();
  }

  /** Returns whether it is time to {@link #build}. More messages can still be added. */
  public boolean isFull() {
    return batch.isFull();
  }

  /** Returns the messages added since the last call. */
  public Batch build() {
    return batch.build();
  }
}
