package dev.sluice.broker.admin;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.catalog.Checks;
import dev.sluice.broker.client.Clients;
import dev.sluice.broker.client.Failures;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.routing.UnmetPeers;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.predicate.query.Source;
import dev.sluice.predicate.query.Statement;
import dev.sluice.predicate.topic.TopicFilter;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Serves an operator's requests. A client asks again if it reconnects before the reply, so asking
 * twice does no more than asking once.
 */
public final class Admin {
  /** The requests that may wait for other brokers at one time. Past it, a request fails. */
  private static final int MAX_OPEN_REQUESTS = 64;

  private final Topology topology;
  private final Catalog catalog;
  private final UnmetPeers unmetPeers;
  private final Listings listings;
  private final Traffic traffic;
  private final Cancellations cancellations;
  private int openRequests;

  /**
   * Starts to answer other brokers' part in such requests too.
   *
   * @param flows adds this broker's flows to a report
   */
  public Admin(
      Context context,
      Topology topology,
      Questions questions,
      Catalog catalog,
      Clients clients,
      UnmetPeers unmetPeers,
      Consumer<Status.Builder> flows) {
    this.topology = topology;
    this.catalog = catalog;
    this.unmetPeers = unmetPeers;
    this.listings = new Listings(context, topology, questions, catalog, clients);
    this.traffic = new Traffic(context, topology, questions, flows);
    this.cancellations = new Cancellations(context, topology, questions, clients);
  }

  /** Takes an execute, a forget or a cancel, and replies once, now or later. */
  public void onRequest(Request request, Principal asker, Consumer<Reply.Builder> reply) {
    openRequests++;
    Consumer<Reply.Builder> once = reply.andThen(sent -> openRequests--);
    Answer answer = new Answer(asker, once);
    if (openRequests > MAX_OPEN_REQUESTS) {
      answer.fail("this broker is busy with " + MAX_OPEN_REQUESTS + " statements; try again");
    } else if (request.hasForget()) {
      answer.unless(asker.refusalOf("forget a broker"), () -> forget(request.getForget(), answer));
    } else if (request.hasCancel()) {
      cancellations.cancel(request.getCancel(), answer);
    } else {
      try {
        Statement statement = Statement.parse(request.getExecute().getSql());
        answer.unless(
            Permits.denial(asker, statement),
            () -> execute(statement, request.getExecute().getId(), answer));
      } catch (QueryException e) {
        once.accept(Reply.newBuilder().setFailure(Failures.of(e)));
      }
    }
  }

  private void execute(Statement statement, long request, Answer answer) {
    topology.edgeNotice().ifPresent(answer::notice);
    if (statement instanceof Statement.Create create) {
      create(create, answer);
    } else if (statement instanceof Statement.Drop drop) {
      drop(drop, request, answer);
    } else if (statement instanceof Statement.Describe describe) {
      listings.describe(describe.stream(), answer);
    } else if (statement instanceof Statement.ShowStreams) {
      listings.showStreams(answer);
    } else if (statement instanceof Statement.ShowLinks) {
      traffic.showLinks(answer);
    } else if (statement instanceof Statement.ShowFlows) {
      traffic.showFlows(answer);
    } else {
      listings.showSubscriptions(answer);
    }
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

  private void create(Statement.Create create, Answer answer) {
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

  private void drop(Statement.Drop drop, long request, Answer answer) {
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
                  || result.answers().values().stream().anyMatch(Admin::hasFields)) {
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
  private void forget(String name, Answer answer) {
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
