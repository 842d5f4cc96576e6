package dev.sluice.cli.report;

import static java.util.stream.Collectors.joining;

import dev.sluice.formats.output.Terminal;
import dev.sluice.proto.wire.Plan;
import java.util.ArrayList;
import java.util.List;

/** A query's plan in words. */
final class PlanReport {
  private PlanReport() {}

  static String of(Plan plan) {
    if (plan.hasJoin()) {
      return JoinReport.plan(plan.getJoin());
    }
    List<String> lines = new ArrayList<>();
    lines.add("Each origin of " + plan.getStream() + " is asked for");
    addDetail(lines, "  ", "filter:", plan.getFilter());
    addDetail(lines, "  ", "fields:", plan.getFields());
    addDetail(lines, "  ", "sent as:", plan.getPanes());
    if (plan.getDedupCount() > 0) {
      lines.add("");
      lines.addAll(plan.getDedupList());
    }
    if (plan.getOriginsCount() == 0) {
      lines.add("");
      lines.add("Nothing has been published to it yet; the subscription would wait for that.");
    }
    for (Plan.Origin origin : plan.getOriginsList()) {
      lines.add("");
      lines.add("From " + origin.getBroker() + route(origin.getRouteList()));
      origin.getHopsList().forEach(hop -> addHop(lines, hop));
    }
    return lines.stream().map(Terminal::safe).collect(joining("\n"));
  }

  private static String route(List<String> route) {
    return switch (route.size()) {
      case 0 -> ": out of reach";
      case 1 -> ": stored here, so no link is used";
      default -> ", by " + String.join(" -> ", route);
    };
  }

  private static void addHop(List<String> lines, Plan.Hop hop) {
    String action =
        switch (hop.getAction()) {
          case OPEN -> "opens a new flow";
          case WIDEN -> "widens the flow that is there";
          case SHARE -> "shares the flow that is there, at no cost from here to the origin";
          case UNRECOGNIZED -> "does something that only a newer sluice can name";
        };
    lines.add("  " + hop.getFrom() + " -> " + hop.getTo() + ": " + action);
    addDetail(lines, "    ", "cover now:  ", hop.getCover());
    addDetail(lines, "    ", "adds:       ", hop.getAdded());
    addDetail(lines, "    ", "adds fields:", hop.getAddedFields());
  }

  private static void addDetail(List<String> lines, String indent, String label, String value) {
    if (!value.isEmpty()) {
      lines.add(indent + label + " " + value);
    }
  }
}
