package dev.sluice.broker.kafka;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Reads and searches the past of somebody else's topics. It blocks; any thread may call it. */
record SourceReader(Cluster cluster) {
  /** Past so many fetches, a search by arrival believes the rest of the timestamps. */
  private static final int MAX_SEARCH_FETCHES = 256;

  /** The records of a range; or none, and why. */
  record Found(Fetcher.Fetched fetched, @Nullable String lost) {
    static Found none(long next, @Nullable String lost) {
      return new Found(new Fetcher.Fetched(List.of(), next), lost);
    }
  }

  /** Reads a range that starts at {@code from} and ends after it, at {@code to} or sooner. */
  Found read(Source source, long from, long to) {
    if (from < source.firstOffset()) {
      return Found.none(Math.min(to, source.firstOffset()), null);
    }
    String topic = source.place().topic();
    Found deleted = Found.none(to, "Kafka's topic '" + topic + "' was deleted");
    if (!exists(source)) {
      return deleted;
    }
    long first = offset(source, OffsetSpec.earliest());
    if (from < first) {
      return Found.none(
          Math.min(to, first), "Kafka has removed them from the topic '" + topic + "'");
    }
    Fetcher.Fetched fetched = cluster.fetching(each -> each.fetch(source.place(), from, to));
    // A fetch names the topic, and would not notice another of that name.
    return exists(source) ? new Found(fetched, null) : deleted;
  }

  /** Finds the first record of this timestamp or a later one, if there is any. */
  OptionalLong seek(Source source, long epochMillis) {
    try {
      long found = offset(source, OffsetSpec.forTimestamp(Math.max(0, epochMillis)));
      // If it is the first that is left, what is sought may lie among those that are gone.
      return found < 0
          ? OptionalLong.empty()
          : OptionalLong.of(found > offset(source, OffsetSpec.earliest()) ? found : 0);
    } catch (UnknownTopicOrPartitionException e) {
      return OptionalLong.empty();
    }
  }

  /** Finds the first record of a span that may have arrived since its time; else the span's end. */
  long seekArrival(Source source, Arrivals.Span span) {
    long next = span.from();
    for (int fetches = 0; next < span.to() && fetches < MAX_SEARCH_FETCHES; fetches++) {
      Found found = read(source, next, span.to());
      if (found.lost() != null) {
        // What is sought may lie among those that are gone.
        return next;
      }
      for (ConsumerRecord<byte[], byte[]> record : found.fetched().records()) {
        if (span.mayBeSince(record.timestamp())) {
          return record.offset();
        }
      }
      next = found.fetched().next();
    }
    return next == span.to()
        ? next
        : Math.max(next, Math.min(span.to(), seek(source, span.sinceMillis()).orElse(span.to())));
  }

  /** Returns the offset before which every transaction has ended. */
  long head(Source source) {
    return offset(source, OffsetSpec.latest());
  }

  boolean exists(Source source) {
    return Topics.find(cluster, source.place().topic())
        .filter(topic -> topic.topicId().equals(source.topicId()))
        .isPresent();
  }

  long offset(Source source, OffsetSpec which) {
    ListOffsetsOptions committed = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
    return Cluster.await(
            cluster
                .admin
                .listOffsets(Map.of(source.place(), which), committed)
                .partitionResult(source.place()))
        .offset();
  }
}
