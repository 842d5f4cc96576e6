package dev.sluice.broker.catalog;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.topic.Messages;
import dev.sluice.broker.upkeep.Space;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.query.Statement;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Envelope;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The streams' definitions that are in force at this broker, and what they do to a batch. */
final class Definitions {
  private final Context context;
  private final Space space;
  private final Map<String, Checks> checks = new TreeMap<>();
  private final TopicTimes topicTimes;

  Definitions(Context context, Space space) {
    this.context = context;
    this.space = space;
    this.topicTimes = new TopicTimes(context);
  }

  /** Holds a stream to what its entry says from now on. */
  void enforce(CatalogEntry entry) {
    String stream = entry.getStream();
    checks.remove(stream);
    space.define(stream, null, false);
    try {
      if (Entries.isDefined(entry)
          && Statement.parse(entry.getCreate().getSql()) instanceof Statement.Create create) {
        Definition definition = create.definition();
        checks.put(stream, new Checks(definition));
        space.define(stream, definition.retention(), definition.refusesWhenFull());
      }
    } catch (IllegalArgumentException e) {
      context.report(
          new Event(
              Event.Kind.DEFINITION_IGNORED,
              stream,
              "This broker is too old for the definition of '%s', and takes its readings unchecked: %s"
                  .formatted(stream, e.getMessage())));
    }
    TopicFilter topics = Source.named(stream).topics();
    if (topics != null) {
      topicTimes.define(topics, of(stream).orElse(null));
    }
  }

  /** Returns them in the order of their streams' names. */
  Collection<Checks> all() {
    return Collections.unmodifiableCollection(checks.values());
  }

  Optional<Definition> of(String stream) {
    return Optional.ofNullable(checks.get(stream)).map(Checks::definition);
  }

  List<String> declaredNames(String stream) {
    Checks defined = checks.get(stream);
    return defined == null || Source.named(stream).hasTopics() ? List.of() : defined.names();
  }

  /** As {@link Catalog#refusal}. */
  Optional<String> refusal(String stream) {
    Checks defined = checks.get(stream);
    String topic = defined == null ? null : defined.definition().kafkaTopic();
    return topic == null
        ? space.refusal(stream)
        : Optional.of("it is read from Kafka's topic '" + topic + "'; produce to that instead");
  }

  /** As {@link Catalog#admit}. */
  Batch admit(String stream, Batch batch) throws BadReading {
    if (stream.equals(Messages.STREAM)) {
      return topicTimes.apply(batch);
    } else if (batch.keepFields(Envelope::has).width() > 0) {
      throw new BadReading(0, "no field's name starts with U+FDD0");
    }
    Checks defined = checks.get(stream);
    return defined == null ? batch : defined.apply(batch, context.wallNanos());
  }
}
