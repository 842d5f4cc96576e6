package dev.sluice.cli.report;

import static java.util.stream.Collectors.joining;

import dev.sluice.cli.shell.Table;
import dev.sluice.cli.shell.Text;
import dev.sluice.formats.output.Terminal;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Joins as {@code explain} and {@code status} show them. */
final class JoinReport {
  private JoinReport() {}

  static String plan(Plan.Join join) {
    List<String> lines = new ArrayList<>();
    for (Plan.Join.Side side : List.of(join.getLeft(), join.getRight())) {
      lines.add("Each origin of " + side.getStream() + " is asked for");
      lines.add("  key:    " + String.join(", ", side.getKeysList()));
      lines.add("  filter: " + side.getFilter());
      lines.add("  fields: " + side.getFields());
    }
    if (!join.getAcross().isEmpty()) {
      lines.add("Each pair is then tested here for " + join.getAcross());
    }
    if (join.getShared()) {
      lines.add("A live join here gathers the same readings; another would share its work.");
    }
    join.getMeetingsList().forEach(meeting -> addMeeting(lines, join, meeting));
    if (!join.getFailure().isEmpty()) {
      lines.addAll(List.of("", "The estimate stops here: " + join.getFailure()));
    } else if (join.getMeetingsCount() == 0) {
      lines.addAll(List.of("", "One side has no readings yet; the subscription would wait."));
    } else if (join.getUntriedMeetings() > 0) {
      lines.addAll(List.of("", Text.count(join.getUntriedMeetings()) + " more are left out."));
    }
    return lines.stream().map(Terminal::safe).collect(joining("\n"));
  }

  private static void addMeeting(List<String> lines, Plan.Join join, Plan.Join.Meeting meeting) {
    String left = join.getLeft().getStream() + "@" + meeting.getLeft();
    String right = join.getRight().getStream() + "@" + meeting.getRight();
    lines.add("");
    lines.add(left + " with " + right + (meeting.getOutOfReach() ? ": out of reach" : ""));
    if (meeting.getOutOfReach()) {
      return;
    }
    String partners =
        meeting.getBetweenEdges()
            ? "; both are edges, so neither is sent the other's keys"
            : ", of which about %s and %s have a partner"
                .formatted(
                    Text.count(meeting.getLeftMatched()), Text.count(meeting.getRightMatched()));
    lines.add(
        "  readings:  %s%s and %s%s"
            .formatted(
                meeting.getLatestOnly() ? "the latest " : "",
                Text.count(meeting.getLeftReadings()),
                Text.count(meeting.getRightReadings()),
                partners));
    String starter = meeting.getRightStarts() ? right : left;
    lines.add(
        "  method:    "
            + switch (meeting.getMethod()) {
              case "" -> "none is needed, since no two are close enough in time";
              case "traditional" -> "traditional: both sides send all their readings";
              case "parent" -> "parent: Bloom vectors through this broker, first from " + starter;
              case "direct" -> "direct: Bloom vectors between the sites, first from " + starter;
              default -> meeting.getMethod();
            });
    if (meeting.getEstimatedBytesCount() > 0) {
      lines.add(
          Stream.of("traditional", "parent", "direct")
              .filter(meeting::containsEstimatedBytes)
              .map(
                  method ->
                      method + " " + Text.bytes(meeting.getEstimatedBytesOrDefault(method, 0)))
              .collect(joining(", ", "  estimated: ", "")));
    }
  }

  /** A query is too long for a cell, so it goes under its row. */
  static List<String> status(Status status) {
    Table table =
        new Table(
            "JOIN BY",
            "FIRST VECTOR",
            ">SUBSCRIBERS",
            ">VECTORS",
            ">ROWS",
            ">OTHER",
            ">FALSE POSITIVES");
    for (Status.Join join : status.getJoinsList()) {
      table.add(
          join.getMethod(),
          join.getStarter().isEmpty() ? "-" : join.getStarter(),
          join.getSubscribers(),
          Text.bytes(join.getVectorBytes()),
          Text.bytes(join.getRowBytes()),
          Text.bytes(join.getOtherBytes()),
          Text.count(join.getFalsePositives()) + " of " + Text.count(join.getReadings()));
    }
    List<String> rows = table.lines();
    List<String> lines = new ArrayList<>(rows.subList(0, 1));
    for (int i = 0; i < status.getJoinsCount(); i++) {
      lines.add(rows.get(i + 1));
      lines.add("    query:  " + Terminal.safe(status.getJoins(i).getQuery()));
    }
    return lines;
  }
}
