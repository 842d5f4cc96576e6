package dev.sluice.broker.admin;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.client.Clients;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Survey;
import dev.sluice.broker.routing.Topology;
import dev.sluice.predicate.query.Definition;
import dev.sluice.predicate.query.Source;
import dev.sluice.proto.wire.FieldsSeen;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import dev.sluice.proto.wire.StreamsHeld;
import dev.sluice.proto.wire.SubscribersServed;
import dev.sluice.readings.Envelope;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The statements that only ask: SHOW and DESCRIBE. */
final class Listings {
  /** The most streams, and subscriptions, that one broker lists. */
  private static final int MAX_LISTED = 2000;

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Catalog catalog;
  private final Clients clients;

  Listings(
      Context context, Topology topology, Questions questions, Catalog catalog, Clients clients) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.catalog = catalog;
    this.clients = clients;
    questions.answer(
        Routed.BodyCase.LIST_STREAMS,
        (asked, reply) -> reply.accept(Routed.newBuilder().setStreamsHeld(held(catalog))));
    questions.answer(
        Routed.BodyCase.LIST_SUBSCRIBERS,
        (asked, reply) ->
            reply.accept(Routed.newBuilder().setSubscribersServed(served(Principal.UNRESTRICTED))));
  }

  private static StreamsHeld.Builder held(Catalog catalog) {
    return StreamsHeld.newBuilder()
        .addAllStreams(catalog.heldStreams().stream().limit(MAX_LISTED).toList())
        .setCutShort(catalog.heldStreams().size() > MAX_LISTED);
  }

  private SubscribersServed.Builder served(Principal asker) {
    Status.Builder status = Status.newBuilder();
    clients.report(status, MAX_LISTED + 1, asker);
    return SubscribersServed.newBuilder()
        .addAllSubscribers(status.getSubscribersList().stream().limit(MAX_LISTED).toList())
        .setCutShort(status.getSubscribersCount() > MAX_LISTED);
  }

  void showStreams(Answer answer) {
    askAll(
        Routed.newBuilder().setListStreams(true),
        result -> {
          Map<String, Set<String>> holders = new TreeMap<>();
          catalog
              .defined()
              .forEach(each -> holders.put(each.definition().stream(), new TreeSet<>()));
          result
              .answers()
              .forEach(
                  (site, routed) -> {
                    StreamsHeld held = routed.getStreamsHeld();
                    held.getStreamsList().forEach(stream -> add(holders, stream, site));
                    answer.noteIfCutShort(held.getCutShort(), site, "streams");
                  });
          for (Site site : result.silent()) {
            answer.lacks(
                "'%s' is out of reach; its streams are as last heard of".formatted(site.name()));
            site.streams().stream()
                .filter(stream -> !catalog.wasDropped(stream))
                .forEach(stream -> add(holders, stream, site));
          }
          holders.keySet().removeIf(stream -> !answer.asker.mayKnowOf(Source.named(stream)));
          answer.columns("stream", "brokers", "definition");
          holders.forEach(
              (stream, brokers) ->
                  answer.row(
                      shown(stream),
                      String.join(", ", brokers),
                      catalog.definition(stream).map(Definition::sql).orElse("")));
          answer.send();
        });
  }

  /** A filter keeps its quotes, which tell it from a stream of the same name. */
  private static String shown(String stream) {
    Source source = Source.named(stream);
    return source.topics() == null ? stream : source.sql();
  }

  private static void add(Map<String, Set<String>> holders, String stream, Site site) {
    holders.computeIfAbsent(stream, absent -> new TreeSet<>()).add(site.name());
  }

  /**
   * A client that is no administrator sees its own, and here only: elsewhere its name may be
   * another's.
   */
  void showSubscriptions(Answer answer) {
    answer.columns("id", "broker", "client", "queries", "lag", "query");
    if (!answer.asker.isAdmin()) {
      list(topology.self(), served(answer.asker).build(), answer);
      answer.send();
      return;
    }
    askAll(
        Routed.newBuilder().setListSubscribers(true),
        result -> {
          result
              .answers()
              .forEach((site, routed) -> list(site, routed.getSubscribersServed(), answer));
          answer.noteSilent(result, "subscriptions");
          answer.send();
        });
  }

  private static void list(Site site, SubscribersServed served, Answer answer) {
    for (Status.Subscriber each : served.getSubscribersList()) {
      answer.row(
          Long.toString(each.getId()),
          site.name(),
          each.getClient(),
          Integer.toString(each.getQueries()),
          Long.toString(each.getLagReadings()),
          each.getQuery());
    }
    answer.noteIfCutShort(served.getCutShort(), site, "subscriptions");
  }

  /**
   * Lists a row for each field and set of kinds, so that a site whose sensor differs stands out.
   */
  void describe(String stream, Answer answer) {
    catalog.fields().survey(stream, result -> describe(stream, result, answer));
  }

  private void describe(String stream, Survey.Result result, Answer answer) {
    Optional<Definition> definition = catalog.definition(stream);
    Map<String, String> types = new HashMap<>();
    Map<String, Map<String, Set<String>>> brokersByFieldAndKinds = new LinkedHashMap<>();
    for (Definition.Field field : definition.map(Definition::fields).orElse(List.of())) {
      types.put(field.name(), field.typeSql());
      brokersByFieldAndKinds.put(field.name(), new LinkedHashMap<>());
    }
    result
        .answers()
        .forEach(
            (site, routed) -> {
              for (FieldsSeen.Field field : routed.getFieldsSeen().getFieldsList()) {
                brokersByFieldAndKinds
                    .computeIfAbsent(
                        Envelope.shown(field.getName()), absent -> new LinkedHashMap<>())
                    .computeIfAbsent(kinds(field), absent -> new TreeSet<>())
                    .add(site.name());
              }
              answer.noteIfCutShort(routed.getFieldsSeen().getCutShort(), site, "fields");
            });
    if (brokersByFieldAndKinds.isEmpty() && definition.isEmpty() && result.silent().isEmpty()) {
      answer.refuse(noSuchStream(stream));
      return;
    }
    answer.columns("field", "type", "kinds", "brokers");
    brokersByFieldAndKinds.forEach(
        (field, byKinds) -> {
          String type = types.getOrDefault(field, "");
          if (byKinds.isEmpty()) {
            answer.row(field, type, "", "");
          }
          byKinds.forEach(
              (kinds, brokers) -> answer.row(field, type, kinds, String.join(", ", brokers)));
        });
    definition.ifPresent(defined -> answer.notice(defined.sql()));
    if (result.answers().values().stream().anyMatch(each -> each.getFieldsSeen().getSampled())) {
      answer.notice(
          "these are the fields of each broker's latest messages; older ones may have others");
    }
    answer.noteSilent(result, "fields");
    answer.send();
  }

  static String noSuchStream(String stream) {
    Source source = Source.named(stream);
    return source.hasTopics()
        ? "none of any broker's latest messages is on '" + source + "'"
        : "there is no stream '" + stream + "'; SHOW STREAMS lists those that there are";
  }

  private static String kinds(FieldsSeen.Field field) {
    return field.getKindsList().stream()
        .map(kind -> kind.name().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(", "));
  }

  private void askAll(Routed.Builder question, Consumer<Survey.Result> done) {
    Survey.ask(context, questions, topology.sites(), question, done);
  }
}
