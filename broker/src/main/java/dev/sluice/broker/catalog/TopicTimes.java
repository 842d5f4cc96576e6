package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.predicate.topic.TopicTree;
import dev.sluice.readings.Batch;
import dev.sluice.readings.ColumnBuilder;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives MQTT messages their {@code @time}, by the most specific definition that matches the topic
 * and has a time field. A message cannot be refused for its payload, so one whose time cannot be
 * read takes its arrival, and is counted.
 */
final class TopicTimes {
  private final Context context;
  private final TopicTree<PayloadTimes> rules = new TopicTree<>();

  TopicTimes(Context context) {
    this.context = context;
  }

  /** Takes a filter's definition, or that it has none. */
  void define(TopicFilter filter, @Nullable Definition definition) {
    if (definition == null || definition.time() == null) {
      rules.remove(filter);
    } else {
      rules.put(filter, new PayloadTimes(definition));
    }
  }

  /** Returns the messages, with the times that could be read. */
  Batch apply(Batch batch) {
    Map<PayloadTimes, BitSet> rowsByRule = new LinkedHashMap<>();
    Messages messages = new Messages(batch);
    for (int row = 0; rules.size() > 0 && row < batch.size(); row++) {
      List<PayloadTimes> matching = rules.matching(messages.topic(row));
      if (!matching.isEmpty()) {
        rowsByRule.computeIfAbsent(matching.get(0), rule -> new BitSet()).set(row);
      }
    }
    if (rowsByRule.isEmpty()) {
      return batch;
    }
    ColumnBuilder times = new ColumnBuilder(batch.size());
    rowsByRule.forEach(
        (rule, rows) ->
            context.count(
                Counter.UNREADABLE_TIMES,
                rule.read(batch, rows.stream().toArray(), times, context.wallNanos())));
    return batch.withTimes(times.build(batch.size()));
  }
}
