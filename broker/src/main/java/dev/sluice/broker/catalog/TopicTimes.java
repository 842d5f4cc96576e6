package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.payload.Payloads;
import dev.sluice.broker.topic.Messages;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.predicate.topic.TopicTree;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.ColumnBuilder;
import dev.sluice.readings.Kind;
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
  /** A definition, and what it needs of a payload. */
  private static final class Rule {
    final Definition definition;
    final List<Path> paths;
    final FieldSet fields;

    Rule(Definition definition) {
      this.definition = definition;
      this.paths = definition.timePaths();
      this.fields = FieldSet.of(false, paths.stream().map(Path::field).toList(), false);
    }
  }

  private final Context context;
  private final TopicTree<Rule> rules = new TopicTree<>();

  TopicTimes(Context context) {
    this.context = context;
  }

  /** Takes a filter's definition, or that it has none. */
  void define(TopicFilter filter, @Nullable Definition definition) {
    if (definition == null || definition.time() == null) {
      rules.remove(filter);
    } else {
      rules.put(filter, new Rule(definition));
    }
  }

  /** Returns the messages, with the times that could be read. */
  Batch apply(Batch batch) {
    Map<Rule, BitSet> rowsByRule = new LinkedHashMap<>();
    Messages messages = new Messages(batch);
    for (int row = 0; rules.size() > 0 && row < batch.size(); row++) {
      List<Rule> matching = rules.matching(messages.topic(row));
      if (!matching.isEmpty()) {
        rowsByRule.computeIfAbsent(matching.get(0), rule -> new BitSet()).set(row);
      }
    }
    if (rowsByRule.isEmpty()) {
      return batch;
    }
    ColumnBuilder times = new ColumnBuilder(batch.size());
    rowsByRule.forEach((rule, rows) -> read(rule, batch, rows.stream().toArray(), times));
    return batch.withTimes(times.build(batch.size()));
  }

  private void read(Rule rule, Batch batch, int[] rows, ColumnBuilder times) {
    TimeReader reader = new TimeReader(rule.definition, context.wallNanos());
    int next = 0;
    for (Batch part : Payloads.unpack(batch.gather(rows, rows.length), rule.fields)) {
      Evaluator values = new Evaluator(part);
      Column whole = values.column(rule.paths.get(0));
      Column inner = values.column(rule.paths.get(rule.paths.size() - 1));
      for (int row = 0; row < part.size(); row++, next++) {
        try {
          long time = reader.readAlone(whole.kind(row) != Kind.ABSENT ? whole : inner, row);
          times.setWord(rows[next], Kind.TIME, time);
        } catch (BadReading unreadable) {
          context.count(Counter.UNREADABLE_TIMES);
        }
      }
    }
  }
}
