package dev.sluice.cli.report;

import dev.sluice.cli.shell.Table;
import dev.sluice.cli.shell.Text;
import dev.sluice.formats.output.Terminal;
import dev.sluice.proto.wire.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;

/** A broker's status as tables. A table with no rows is left out. */
final class StatusReport {
  private StatusReport() {}

  static String of(Status status) {
    List<String> sections = new ArrayList<>();
    sections.add("Broker " + Terminal.safe(status.getName()));
    for (List<String> lines :
        List.of(
            brokers(status),
            links(status),
            sources(status),
            origins(status),
            flows(status),
            JoinReport.status(status),
            subscribers(status),
            dedups(status),
            counters(status))) {
      if (lines.size() > 1) {
        sections.add(String.join("\n", lines));
      }
    }
    return String.join("\n\n", sections);
  }

  private static List<String> brokers(Status status) {
    Table table = new Table("BROKER", "ROLE", ">COST", "ROUTE");
    for (Status.Broker broker : status.getBrokersList()) {
      String route =
          broker.getName().equals(status.getName())
              ? "here"
              : broker.getName().equals(broker.getVia()) ? "direct" : "via " + broker.getVia();
      table.add(broker.getName(), broker.getRole(), broker.getCost(), route);
    }
    status.getMissingList().forEach(name -> table.add(name, "", "", "out of reach"));
    status.getRevokedList().forEach(name -> table.add(name, "", "", "revoked"));
    return table.lines();
  }

  private static List<String> links(Status status) {
    Table table = new Table("LINK", "ADDRESS", ">COST", ">SENT", ">RECEIVED", ">SAVED", "CAPS");
    for (Status.Link link : status.getLinksList()) {
      table.add(
          link.getPeer(),
          link.getAddress(),
          link.getCost(),
          Text.bytes(link.getBytesSent()),
          Text.bytes(link.getBytesReceived()),
          Text.bytes(link.getBytesSaved()),
          caps(link));
    }
    return table.lines();
  }

  private static String caps(Status.Link link) {
    StringJoiner caps = new StringJoiner(", ").setEmptyValue("-");
    if (link.getBytesPerSecond() > 0) {
      caps.add(Text.bytes(link.getBytesPerSecond()) + "/s");
    }
    if (link.getBudgetBytes() > 0) {
      caps.add(Text.bytes(link.getSpentBytes()) + " spent of " + Text.bytes(link.getBudgetBytes()));
    }
    return caps.toString();
  }

  private static List<String> sources(Status status) {
    Table table = new Table("MQTT SOURCE", "STATE", ">MESSAGES", "FILTERS", "PROBLEM");
    for (Status.Source source : status.getSourcesList()) {
      table.add(
          source.getUrl(),
          source.getSubscribed() ? "up, MQTT " + source.getVersion() : "down",
          source.getMessages(),
          String.join(" ", source.getFiltersList()),
          source.getProblem().isEmpty() ? "-" : source.getProblem());
    }
    return table.lines();
  }

  private static List<String> origins(Status status) {
    Table table = new Table("STORED HERE", ">READINGS");
    status.getOriginsList().forEach(origin -> table.add(origin.getStream(), origin.getReadings()));
    return table.lines();
  }

  /** A flow's cover and fields are too long for cells, so they go under its row. */
  private static List<String> flows(Status status) {
    Table table =
        new Table(
            "FLOW", "LINK", "STATE", ">SUBSCRIBERS", ">READINGS", ">SENT", ">SAVED", ">SURPLUS");
    for (Status.Flow flow : status.getFlowsList()) {
      // Only the receiving end knows who takes a flow's readings.
      boolean inward = flow.getTo().equals(status.getName());
      String onward = flow.getOnwardFlows() == 0 ? "" : " + " + flow.getOnwardFlows() + " onward";
      table.add(
          flow.getStream() + "@" + flow.getOrigin(),
          flow.getFrom() + " -> " + flow.getTo(),
          flow.getState(),
          inward ? Text.count(flow.getSubscribers()) + onward : "-",
          Text.count(flow.getReadingsSent()) + " of " + Text.count(flow.getReadingsPublished()),
          Text.bytes(flow.getBytesSent()),
          Text.bytes(flow.getBytesSaved()),
          inward ? Text.count(flow.getSurplusReadings()) : "-");
    }
    List<String> rows = table.lines();
    List<String> lines = new ArrayList<>(rows.subList(0, 1));
    for (int i = 0; i < status.getFlowsCount(); i++) {
      Status.Flow flow = status.getFlows(i);
      String boxes = flow.getBoxes() > 1 ? " (" + Text.count(flow.getBoxes()) + " boxes)" : "";
      lines.add(rows.get(i + 1));
      lines.add("    cover:  " + Terminal.safe(flow.getCover()) + boxes);
      lines.add("    fields: " + Terminal.safe(flow.getFields()));
    }
    return lines;
  }

  private static List<String> subscribers(Status status) {
    Table table = new Table(">SUBSCRIBER", "CLIENT", ">LAG", "QUERY");
    for (Status.Subscriber subscriber : status.getSubscribersList()) {
      int others = subscriber.getQueries() - 1;
      table.add(
          Long.toUnsignedString(subscriber.getId()),
          subscriber.getClient(),
          subscriber.getLagReadings(),
          subscriber.getQuery() + (others > 0 ? " (and " + Text.count(others) + " more)" : ""));
    }
    return table.lines();
  }

  private static List<String> dedups(Status status) {
    Table table =
        new Table("DEDUP AT", ">READINGS", ">DROPPED", ">DISK CHECKS", ">FILTER", "QUERY");
    for (Status.Dedup dedup : status.getDedupsList()) {
      table.add(
          dedup.getRole(),
          dedup.getReadings(),
          dedup.getDropped(),
          dedup.getDiskChecks(),
          Text.bytes(dedup.getFilterBytes()),
          dedup.getQuery());
    }
    return table.lines();
  }

  private static List<String> counters(Status status) {
    Table table = new Table("COUNTER", ">TOTAL");
    new TreeMap<>(status.getCountersMap()).forEach(table::add);
    return table.lines();
  }
}
