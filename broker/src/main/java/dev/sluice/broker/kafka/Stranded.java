package dev.sluice.broker.kafka;

import static dev.sluice.broker.kafka.Cluster.await;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/**
 * Ends a transaction that Kafka has decided, but left open in its partitions. Releases 4.3.0 and
 * 4.4.0 write no marker to a partition that has no leader for a moment, as when a lone node starts
 * after a crash (KAFKA-20734). Nothing past that transaction could ever be read.
 *
 * <p>A marker ends all that its producer has open. So this writes a record that readers skip, under
 * the same transactional id, and ends that transaction the way that the earlier one was decided.
 */
final class Stranded {
  private static final byte[] SKIPPED = {0};

  private final Admin admin;
  private final Producer<byte[], byte[]> producer;
  private final String transactionalId;

  Stranded(Admin admin, Producer<byte[], byte[]> producer, String transactionalId) {
    this.admin = admin;
    this.producer = producer;
    this.transactionalId = transactionalId;
  }

  /**
   * Initialises the producer, which fences the former one, and leaves no transaction open in a
   * partition. Returns whether one had been stranded there.
   *
   * @throws IOException if one is, and Kafka no longer knows how it was decided
   */
  boolean fence(TopicPartition place) throws IOException {
    // Asked first, since initialising makes Kafka forget.
    TransactionState last = isOpen(place) ? lastDecision() : TransactionState.ONGOING;
    producer.initTransactions();
    if (!isOpen(place)) {
      return false;
    }
    switch (last) {
      case PREPARE_COMMIT, COMPLETE_COMMIT -> end(place, true);
      case ONGOING, PREPARE_ABORT, COMPLETE_ABORT, PREPARE_EPOCH_FENCE -> end(place, false);
      default ->
          throw new IOException(
              "Kafka has left a transaction open in "
                  + place
                  + ", and forgotten how it ended. Kafka's kafka-transactions can abort it, which"
                  + " may lose the last batches that were acknowledged there");
    }
    return true;
  }

  /**
   * Commits what is open in a stream's partition, however it was decided: a segment counts only if
   * the state has it, since any other lies outside its epoch.
   */
  void release(TopicPartition place) {
    if (isOpen(place)) {
      end(place, true);
    }
  }

  private TransactionState lastDecision() {
    try {
      return await(
              admin.describeTransactions(List.of(transactionalId)).description(transactionalId))
          .state();
    } catch (TransactionalIdNotFoundException e) {
      return TransactionState.UNKNOWN;
    }
  }

  private boolean isOpen(TopicPartition place) {
    long end = endOf(place, IsolationLevel.READ_UNCOMMITTED);
    return endOf(place, IsolationLevel.READ_COMMITTED) < end;
  }

  private long endOf(TopicPartition place, IsolationLevel level) {
    return await(
            admin
                .listOffsets(Map.of(place, OffsetSpec.latest()), new ListOffsetsOptions(level))
                .partitionResult(place))
        .offset();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The flush waits for it.
  private void end(TopicPartition place, boolean commit) {
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(place.topic(), place.partition(), SKIPPED, SKIPPED));
    producer.flush();
    if (commit) {
      producer.commitTransaction();
    } else {
      producer.abortTransaction();
    }
  }
}
