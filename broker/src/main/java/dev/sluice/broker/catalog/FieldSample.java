package dev.sluice.broker.catalog;

import dev.sluice.broker.log.Log;
import dev.sluice.broker.payload.Payloads;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.FieldsSeen;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Envelope;
import dev.sluice.readings.Kind;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of a stream of raw payloads. Storing looks inside none of them, so this reads
 * the end of each origin when asked.
 */
final class FieldSample {
  private static final long SAMPLED_BYTES = 4 << 20;
  private static final FieldSet LISTED =
      FieldSet.of(true, List.of(Envelope.TOPIC, Envelope.PAYLOAD), false);

  private final Log log;
  private final Deque<Log.OriginState> unread;
  private final long bytesPerOrigin;
  private final @Nullable TopicFilter topics;
  private final Consumer<FieldsSeen> done;
  private final Object2IntMap<String> kindMasks = new Object2IntLinkedOpenHashMap<>();
  private boolean cutShort;

  /** Prepares to list the fields on some topics, or with null those of every reading. */
  FieldSample(
      Log log,
      Collection<Log.OriginState> origins,
      @Nullable TopicFilter topics,
      Consumer<FieldsSeen> done) {
    this.log = log;
    this.unread = new ArrayDeque<>(origins);
    this.bytesPerOrigin = SAMPLED_BYTES / Math.max(1, origins.size());
    this.topics = topics;
    this.done = done;
  }

  void proceed() {
    Log.OriginState origin = unread.poll();
    if (origin == null) {
      done.accept(SeenFields.list(kindMasks, cutShort).setSampled(true).build());
    } else if (log.keptBytes(origin.id()) <= bytesPerOrigin) {
      read(origin, log.floor(origin.id()));
    } else {
      log.seekNewest(
          origin.id(), bytesPerOrigin, from -> read(origin, Math.min(from, origin.head() - 1)));
    }
  }

  private void read(Log.OriginState origin, long from) {
    if (from >= origin.head()) {
      proceed();
      return;
    }
    log.read(
        origin.id(),
        from,
        origin.head(),
        Payloads.storedFor(LISTED),
        range -> {
          Payloads.unpack(wantedOf(range.batch()), LISTED).forEach(this::note);
          read(origin, range.to());
        });
  }

  private Batch wantedOf(Batch batch) {
    if (topics == null) {
      return batch;
    }
    Messages messages = new Messages(batch);
    int[] rows =
        IntStream.range(0, batch.size())
            .filter(row -> topics.matches(messages.topic(row)))
            .toArray();
    return batch.gather(rows, rows.length);
  }

  private void note(Batch unpacked) {
    Batch batch = LISTED.project(unpacked);
    for (int i = 0; i < batch.width(); i++) {
      String name = batch.name(i);
      if (kindMasks.containsKey(name) || SeenFields.hasRoom(kindMasks, name)) {
        int kinds = batch.column(i).kindMask() & ~Kind.ABSENT.bit();
        kindMasks.put(name, kindMasks.getInt(name) | kinds);
      } else {
        cutShort = true;
      }
    }
  }
}
