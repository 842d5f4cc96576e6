package dev.sluice.broker.admin;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.catalog.Catalog;
import dev.sluice.broker.client.Failures;
import dev.sluice.broker.routing.Site;
import dev.sluice.broker.routing.Survey;
import dev.sluice.proto.wire.Executed;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Reply;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The reply to one request, in the making. It ends with one call that sends it. */
final class Answer {
  /** Past this, rows are left out, so that the reply fits a frame. */
  private static final int MAX_ROW_BYTES = 4 << 20;

  final Principal asker;

  private final Consumer<Reply.Builder> reply;
  private final Executed.Builder executed = Executed.newBuilder();
  private final Set<String> lacks = new HashSet<>();
  private int rowBytes;

  Answer(Principal asker, Consumer<Reply.Builder> reply) {
    this.asker = asker;
    this.reply = reply;
  }

  static String names(Collection<Site> sites) {
    return sites.stream()
        .map(site -> "'" + site.name() + "'")
        .distinct()
        .sorted()
        .collect(Collectors.joining(", "));
  }

  void columns(String... names) {
    executed.addAllColumns(List.of(names));
  }

  void row(String... cells) {
    if (rowBytes <= MAX_ROW_BYTES) {
      Executed.Row row = Executed.Row.newBuilder().addAllCells(List.of(cells)).build();
      executed.addRows(row);
      rowBytes += row.getSerializedSize();
      if (rowBytes > MAX_ROW_BYTES) {
        lacks("the list stops after " + executed.getRowsCount() + " rows");
      }
    }
  }

  void notice(String text) {
    executed.addNotices(text);
  }

  /** Says why the rows are not all that there are; once, though a site has several brokers. */
  void lacks(String text) {
    if (lacks.add(text)) {
      executed.addNotices(text).setIncomplete(true);
    }
  }

  /** Names the brokers that did not answer with their part of a list of {@code what}. */
  void noteSilent(Survey.Result result, String what) {
    for (Site site : result.silent()) {
      lacks("'%s' is out of reach, so the list lacks its %s".formatted(site.name(), what));
    }
  }

  /** Names a broker if its part of a list of {@code what} was cut short. */
  void noteIfCutShort(boolean cutShort, Site site, String what) {
    if (cutShort) {
      lacks("'%s' has more %s than it lists".formatted(site.name(), what));
    }
  }

  void send() {
    reply.accept(Reply.newBuilder().setExecuted(executed));
  }

  void send(String summary) {
    executed.setSummary(summary);
    send();
  }

  /** Sends the summary of a change, or a failure if this broker has not stored it. */
  void send(String summary, boolean stored) {
    if (stored) {
      send(summary);
    } else {
      fail(summary + ", but this broker's disk has not taken that: a restart may undo it");
    }
  }

  /** Sends the summary of a decision, once the brokers in reach have it on disk. */
  void send(String summary, Optional<Catalog.Decision> decision, Site self) {
    if (decision.isEmpty()) {
      fail("the catalog is full; drop the definitions that are not needed");
      return;
    }
    decision
        .get()
        .confirm(
            unconfirmed -> {
              if (!unconfirmed.isEmpty()) {
                notice("it takes effect at " + names(unconfirmed) + " when the news arrives there");
              }
              send(summary, !unconfirmed.contains(self));
            });
  }

  /** The fault lies in what was asked. */
  void refuse(String reason) {
    reply.accept(Reply.newBuilder().setFailure(Failures.badRequest(reason)));
  }

  /** Denies the request if there is a reason to, and else carries it out. */
  void unless(Optional<String> denial, Runnable deed) {
    denial.ifPresentOrElse(
        reason -> reply.accept(Reply.newBuilder().setFailure(Failures.denied(reason))), deed);
  }

  void fail(String reason) {
    reply.accept(Reply.newBuilder().setFailure(Failure.newBuilder().setReason(reason)));
  }
}
