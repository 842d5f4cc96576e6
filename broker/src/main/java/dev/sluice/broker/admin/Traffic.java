package dev.sluice.broker.admin;

import static java.util.stream.Collectors.joining;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Route;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Survey;
import dev.sluice.broker.routing.Topology;
import dev.sluice.proto.wire.ListTraffic;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Status;
import dev.sluice.proto.wire.TrafficCarried;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * SHOW LINKS and SHOW FLOWS.
 *
 * <p>Both ends of a link know what it carries, so only the nearer one is asked. The console asks
 * every few seconds, and this way that costs nothing on the dear link to a site with none behind
 * it.
 */
final class Traffic {
  private static final int MAX_LISTED_LINKS = 2000;

  private final Context context;
  private final Topology topology;
  private final Questions questions;
  private final Consumer<Status.Builder> flows;

  Traffic(Context context, Topology topology, Questions questions, Consumer<Status.Builder> flows) {
    this.context = context;
    this.topology = topology;
    this.questions = questions;
    this.flows = flows;
    questions.answer(
        Routed.BodyCase.LIST_TRAFFIC,
        (asked, reply) ->
            reply.accept(Routed.newBuilder().setTrafficCarried(carried(asked.getListTraffic()))));
  }

  private TrafficCarried.Builder carried(ListTraffic asked) {
    TrafficCarried.Builder carried = TrafficCarried.newBuilder();
    if (asked.getFlows()) {
      Status.Builder status = Status.newBuilder();
      flows.accept(status);
      return carried.addAllFlows(status.getFlowsList());
    }
    topology.links().limit(MAX_LISTED_LINKS).forEach(link -> carried.addLinks(link.report()));
    return carried.setCutShort(topology.links().count() > MAX_LISTED_LINKS);
  }

  void showLinks(Answer answer) {
    answer.columns("near", "far", "state", "cost", "bytes_in", "bytes_out", "bytes_saved");
    survey(
        false,
        answer,
        answers -> {
          Set<String> listed = new HashSet<>();
          answers.forEach(
              (site, carried) -> {
                carried.getLinksList().stream()
                    .filter(link -> !listed.contains(link.getPeer()))
                    .forEach(link -> addRow(site, link, answer));
                listed.add(site.name());
              });
          addLostLinks(answer);
        });
  }

  private static void addRow(Site near, Status.Link link, Answer answer) {
    answer.row(
        near.name(),
        link.getPeer(),
        "up",
        Integer.toString(link.getCost()),
        Long.toString(link.getBytesReceived()),
        Long.toString(link.getBytesSent()),
        Long.toString(link.getBytesSaved()));
  }

  /** Lists where each site that is out of reach was last linked. */
  private void addLostLinks(Answer answer) {
    Set<Site> known = Set.copyOf(topology.sites());
    Set<Site> listed = new HashSet<>();
    for (Site lost : topology.sites()) {
      if (!topology.isReachable(lost)) {
        neighbours(lost)
            .filter(near -> known.contains(near) && !listed.contains(near))
            .forEach(
                near -> {
                  String state = topology.isReachable(near) ? "down" : "unknown";
                  answer.row(near.name(), lost.name(), state, "", "", "", "");
                });
        listed.add(lost);
      }
    }
  }

  void showFlows(Answer answer) {
    answer.columns(
        "stream",
        "origin",
        "from",
        "to",
        "state",
        "queries",
        "subscriptions",
        "onward",
        "published",
        "sent",
        "bytes_sent",
        "bytes_saved",
        "cover",
        "fields");
    survey(
        true,
        answer,
        answers -> {
          // Only the receiving end knows who shares a flow, so its word is taken if it was asked.
          Set<String> asked = new HashSet<>();
          answers.keySet().forEach(site -> asked.add(site.name()));
          answers.forEach(
              (site, carried) -> {
                for (Status.Flow flow : carried.getFlowsList()) {
                  boolean inward = flow.getTo().equals(site.name());
                  if (inward || !asked.contains(flow.getTo())) {
                    addRow(flow, inward, answer);
                  }
                }
              });
        });
  }

  private static void addRow(Status.Flow flow, boolean inward, Answer answer) {
    answer.row(
        flow.getStream(),
        flow.getOrigin(),
        flow.getFrom(),
        flow.getTo(),
        flow.getState(),
        inward ? Integer.toString(flow.getSubscribers()) : "",
        flow.getSubscriberIdsList().stream().map(Long::toUnsignedString).collect(joining(", ")),
        String.join(", ", flow.getOnwardToList()),
        Long.toString(flow.getReadingsPublished()),
        Long.toString(flow.getReadingsSent()),
        Long.toString(flow.getBytesSent()),
        Long.toString(flow.getBytesSaved()),
        flow.getCover(),
        flow.getFields());
  }

  /** Asks the near end of every link, hands over the answers nearest first, and replies. */
  private void survey(boolean ofFlows, Answer answer, Consumer<Map<Site, TrafficCarried>> rows) {
    Comparator<Site> nearness = Comparator.comparingLong(this::cost).thenComparingLong(Site::id);
    List<Site> nearEnds =
        topology.sites().stream()
            .filter(topology::isReachable)
            .filter(site -> site == topology.self() || !site.isEdge())
            .filter(
                site ->
                    neighbours(site)
                        .anyMatch(other -> other.isEdge() || nearness.compare(site, other) < 0))
            .sorted(nearness)
            .toList();
    Survey.ask(
        context,
        questions,
        nearEnds,
        Routed.newBuilder().setListTraffic(ListTraffic.newBuilder().setFlows(ofFlows)),
        result -> {
          Map<Site, TrafficCarried> answers = new LinkedHashMap<>();
          for (Site site : nearEnds) {
            Routed routed = result.answers().get(site);
            if (routed != null) {
              answers.put(site, routed.getTrafficCarried());
              answer.noteIfCutShort(routed.getTrafficCarried().getCutShort(), site, "links");
            }
          }
          rows.accept(answers);
          answer.noteSilent(result, ofFlows ? "flows" : "links");
          answer.send();
        });
  }

  private long cost(Site site) {
    return topology.route(site.id()).map(Route::cost).orElse(Long.MAX_VALUE);
  }

  private Stream<Site> neighbours(Site site) {
    return site.neighbourIds().stream().map(topology::site).filter(Objects::nonNull);
  }
}
