package dev.sluice.broker.admin;

import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.catalog.Checks;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.routing.UnmetPeers;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.query.Statement;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Routed;
import java.util.List;
import java.util.Optional;

/** The requests that change the catalog: CREATE STREAM, DROP STREAM, and forgetting a broker. */
final class Decisions {
  private final Topology topology;
  private final Catalog catalog;
  private final UnmetPeers unmetPeers;

  Decisions(Topology topology, Catalog catalog, UnmetPeers unmetPeers) {
    this.topology = topology;
    this.catalog = catalog;
    this.unmetPeers = unmetPeers;
  }

  /** Returns whether this broker may decide things for the network, and refuses if not. */
  private boolean mayDecide(String what, Answer answer) {
    Site self = topology.self();
    if (self.isEdge()) {
      answer.refuse(
          "'%s' is an edge, and an edge cannot %s; do that at a backbone broker"
              .formatted(self.name(), what));
    }
    return !self.isEdge();
  }

  void create(Statement.Create create, Answer answer) {
    if (!mayDecide("define a stream", answer)) {
      return;
    }
    Definition wanted = create.definition();
    String stream = wanted.stream();
    Source source = Source.named(stream);
    Optional<String> fault = faultOf(wanted);
    Definition existing = catalog.definition(stream).orElse(wanted);
    if (fault.isPresent()) {
      answer.refuse(fault.get());
    } else if (create.ifDefined() == Statement.IfDefined.KEEP
        && catalog.definition(stream).isPresent()) {
      answer.send("'" + source + "' is defined already");
    } else if (create.ifDefined() == Statement.IfDefined.FAIL && !existing.equals(wanted)) {
      answer.refuse(
          "'%s' is defined already, by %s; CREATE OR REPLACE STREAM changes that and keeps its readings"
              .formatted(source, existing.sql()));
    } else {
      if (wanted.kafkaTopic() != null && !isReadAnywhere(wanted)) {
        answer.notice("it has no readings until a site that runs with --kafka is there to read it");
      }
      answer.send("defined '" + source + "'", catalog.define(wanted), topology.self());
    }
  }

  private boolean isReadAnywhere(Definition definition) {
    return topology.sites().stream()
        .anyMatch(site -> site.isPartition() && definition.isReadFromKafkaAt(site.name()));
  }

  private static Optional<String> faultOf(Definition definition) {
    if (definition.stream().equals(Protocol.EVENTS_STREAM)) {
      return definition.fields().isEmpty()
              && definition.time() == null
              && definition.kafkaTopic() == null
              && !definition.refusesWhenFull()
          ? Optional.empty()
          : Optional.of("'" + Protocol.EVENTS_STREAM + "' takes only a retention");
    }
    try {
      var unused = new Checks(definition);
    } catch (IllegalArgumentException e) {
      return Optional.of(
          "time_format: " + e.getMessage() + "; it takes Java's patterns, as 'd/M/yyyy H:mm'");
    }
    TopicFilter topics = Source.named(definition.stream()).topics();
    return topics == null
        ? Protocol.streamNameFault(definition.stream())
        : faultOf(definition, topics);
  }

  private static Optional<String> faultOf(Definition definition, TopicFilter topics) {
    if (definition.kafkaTopic() != null) {
      return Optional.of("kafka_topic makes a stream, and '" + topics + "' is a filter of MQTT's");
    } else if (!definition.fields().isEmpty()) {
      return Optional.of(
          "topics take no checked types, since an MQTT message is stored whatever its payload; test or CAST the fields in a query");
    } else if (topics.equals(TopicFilter.ALL)
        || (definition.retention() == null && !definition.refusesWhenFull())) {
      return Optional.empty();
    }
    String setting = definition.retention() != null ? "retention" : "when_full";
    return Optional.of(
        "%s cannot hold for '%s' alone, since all of a broker's topics share one log; set it for them all, with CREATE STREAM '#' WITH (%s = ...)"
            .formatted(setting, topics, setting));
  }

  void drop(Statement.Drop drop, long request, Answer answer) {
    if (!mayDecide("drop a stream", answer)) {
      return;
    }
    String stream = drop.stream();
    Source source = Source.named(stream);
    boolean keepsReadings = !source.stream().equals(stream);
    String summary =
        (keepsReadings ? "dropped the definition of '%s'; its messages stay" : "dropped '%s'")
            .formatted(source);
    Runnable decide = () -> answer.send(summary, catalog.drop(stream, request), topology.self());
    if (catalog.definition(stream).isPresent()
        || catalog.wasDroppedBy(stream, request)
        || (!catalog.wasDropped(stream) && !topology.origins(stream).isEmpty())) {
      decide.run();
      return;
    } else if (keepsReadings && drop.ifExists()) {
      answer.send("'" + source + "' has no definition");
      return;
    } else if (keepsReadings) {
      answer.refuse(
          "'%s' has no definition, and its messages share one log with all others; DROP STREAM '#' removes them all"
              .formatted(source));
      return;
    }
    // Origins outlive a DROP, so only they can tell whether the stream has had readings since.
    catalog
        .fields()
        .survey(
            stream,
            result -> {
              if (!result.silent().isEmpty()
                  || result.answers().values().stream().anyMatch(Decisions::hasFields)) {
                decide.run();
              } else if (drop.ifExists()) {
                answer.send("there is no stream '" + source + "'");
              } else {
                answer.refuse(Listings.noSuchStream(stream));
              }
            });
  }

  private static boolean hasFields(Routed answer) {
    return answer.getFieldsSeen().getFieldsCount() > 0 || answer.getFieldsSeen().getCutShort();
  }

  /** A wiped disk makes a new broker of the same name, so a name may stand for several. */
  void forget(String name, Answer answer) {
    if (!unmetPeers.addresses().contains(name) && !mayDecide("forget a broker", answer)) {
      return;
    }
    List<Site> named = topology.allSites().stream().filter(s -> s.name().equals(name)).toList();
    List<Site> gone = named.stream().filter(site -> !topology.isReachable(site)).toList();
    if (!gone.isEmpty()) {
      Optional<Catalog.Decision> last = Optional.empty();
      for (Site site : gone) {
        last = catalog.forget(site);
      }
      String which = gone.size() < named.size() ? "the earlier broker named '" : "'";
      answer.send("forgot " + which + name + "'", last, topology.self());
    } else if (!named.isEmpty()) {
      answer.refuse("'" + name + "' is in reach; only a broker that is gone can be forgotten");
    } else if (unmetPeers.addresses().contains(name)) {
      unmetPeers.forget(name, stored -> answer.send("no longer waiting for " + name, stored));
    } else {
      answer.refuse("no broker named '" + name + "' has been met; sluice status lists them");
    }
  }
}
