package dev.sluice.broker.dedup;

import com.google.protobuf.ByteString;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.operator.Attribution;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.operator.Source;
import dev.sluice.broker.routing.Packet;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Sift;
import dev.sluice.proto.wire.Sifted;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Provenance;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One origin of one subscription: pulls its pages a little ahead of their use, and sends the
 * subscriber the rows that it is owed, fetching any that are not at hand. Used on the loop.
 */
final class Tributary {
  private static final int PAGES_AHEAD = 2;

  /** What the tributaries of a subscription have in common. */
  record Shared(Services services, Host host, Ledger ledger, Recipe recipe, ByteString digest) {}

  final int rank;
  final Provenance provenance;

  private final Shared shared;
  private final Host host;
  private final Ledger ledger;
  private final Deque<Page> pages = new ArrayDeque<>();
  private final boolean mayHaveRows;
  private Source source;
  private boolean echoing;
  private boolean queryIsKnown;

  /** Where the next page starts. */
  private long next;

  private long backlog;
  private Batch inHand = Batch.EMPTY;
  private Questions.@Nullable Asked pulling;
  private Questions.@Nullable Asked fetching;

  Tributary(Shared shared, Source source) {
    this.shared = shared;
    this.host = shared.host;
    this.ledger = shared.ledger;
    this.source = source;
    this.rank = ledger.place(source.origin().id(), source.start(), source.position());
    this.provenance = shared.services.sharing().relay(source.origin()).provenance();
    this.mayHaveRows = new Attribution(provenance).mayHold(shared.recipe.where());
    this.next = source.position();
  }

  Source source() {
    return source;
  }

  void follow(Source latest) {
    if (latest.end() != source.end()) {
      stopPulling();
    }
    source = latest;
  }

  /** From now on pulls echoes too: from the start if the past must be recalled. */
  void echo(boolean recalling) {
    echoing = true;
    pages.clear();
    stopPulling();
    next = recalling ? source.start() : judged();
  }

  private long judged() {
    return ledger.history.position(rank);
  }

  boolean isMissing() {
    return host.isMissing(source.origin().site());
  }

  boolean isBounded() {
    return source.end() != Reader.ENDLESS;
  }

  boolean isInDebt() {
    return ledger.owed(rank).length > 0;
  }

  boolean isComplete() {
    return judged() >= source.end() && !isInDebt();
  }

  long furthest() {
    return Math.max(next, judged());
  }

  long lag() {
    return Math.max(0, next + backlog - judged());
  }

  @Nullable Page peek() {
    return pages.peek();
  }

  void pop() {
    pages.remove();
  }

  /** Takes the verdicts on a page, whose origin is in no debt. */
  void settle(Page page, long[] kept) {
    page.losses().forEach(this::report);
    ledger.owe(rank, kept);
    inHand = echoing ? Rows.at(page.rows(), kept) : page.rows();
    ledger.checkpoint();
  }

  /** Pays its debt if it can, and asks for what it lacks. */
  void review() {
    if (!host.isReady()) {
      return;
    }
    long[] owed = ledger.owed(rank);
    if (owed.length > 0 && inHand.size() == owed.length) {
      ledger.pay(rank, inHand.withProvenance(provenance));
      inHand = Batch.EMPTY;
    }
    if (shared.services.topology().isReachable(source.origin().site())) {
      if (fetching == null && isInDebt()) {
        fetch(Rows.lacking(inHand, ledger.owed(rank)));
      }
      if (pulling == null
          && pages.size() < PAGES_AHEAD
          && next < Math.max(judged(), source.end())) {
        pull();
      }
    }
  }

  private void pull() {
    Sift.Builder question = Sift.newBuilder().setFrom(next);
    if (next < judged()) {
      question.setWant(Sift.Want.ECHOES).setTo(judged());
    } else {
      question.setWant(echoing ? Sift.Want.KEPT_AND_ECHOES : Sift.Want.KEPT);
      if (isBounded()) {
        question.setTo(source.end()).setLast(true);
      }
    }
    pulling =
        ask(
            question,
            () -> pulling = null,
            page -> {
              pages.add(page);
              next = page.to();
            });
  }

  private void fetch(long[] positions) {
    Sift.Builder question =
        Sift.newBuilder()
            .setWant(Sift.Want.CHOSEN)
            .setFrom(positions[0])
            .setTo(positions[positions.length - 1] + 1)
            .setChosen(Rows.toRuns(positions));
    fetching = ask(question, () -> fetching = null, page -> onFetched(page, positions));
  }

  /** Rows that did not come have expired, or are no longer wanted by an edited filter. */
  private void onFetched(Page page, long[] asked) {
    shared.services.context().count(Counter.DEDUP_ROWS_FETCHED, page.rows().size());
    page.losses().forEach(this::report);
    inHand = Rows.merge(inHand, Rows.at(page.rows(), asked));
    long[] gone = Arrays.stream(Rows.lacking(inHand, asked)).filter(at -> at < page.to()).toArray();
    ledger.owe(
        rank,
        Arrays.stream(ledger.owed(rank)).filter(at -> Arrays.binarySearch(gone, at) < 0).toArray());
    ledger.checkpoint();
  }

  private Questions.Asked ask(Sift.Builder draft, Runnable onAnswer, Consumer<Page> onPage) {
    draft.setOrigin(source.origin().id()).setStart(source.start()).setDigest(shared.digest);
    Sift question = draft.setQuery(queryIsKnown ? "" : shared.recipe.sql()).build();
    return shared
        .services
        .questions()
        .ask(
            source.origin().site(),
            Routed.newBuilder().setSift(question),
            List.of(),
            answer -> {
              onAnswer.run();
              read(question, answer).ifPresent(onPage);
              host.review();
            });
  }

  private Optional<Page> read(Sift question, Optional<Packet> answer) {
    Routed routed = answer.map(Packet::routed).orElse(Routed.getDefaultInstance());
    queryIsKnown = routed.hasSifted() && !routed.getSifted().getUnknown();
    if (routed.hasRefusal()) {
      host.fail(routed.getRefusal());
    } else if (routed.getSifted().getLength() != 0) {
      try {
        Page page = Page.of(question, answer.orElseThrow(), provenance);
        if (page.rows().size() + page.echoes().size() > 0 && !mayHaveRows) {
          throw new IllegalArgumentException(
              "sent readings that the query wants of other sites only");
        }
        backlog = question.hasChosen() ? backlog : routed.getSifted().getBacklog();
        return Optional.of(page);
      } catch (IllegalArgumentException e) {
        host.fail("'" + source.origin().site().name() + "' " + e.getMessage());
      }
    }
    return Optional.empty();
  }

  private void report(Sifted.Loss loss) {
    host.notice(
        "readings %d to %d of '%s' at '%s' are gone: %s"
            .formatted(
                loss.getFrom(),
                loss.getTo() - 1,
                source.origin().stream(),
                source.origin().site().name(),
                loss.getReason()),
        true);
  }

  private void stopPulling() {
    if (pulling != null) {
      pulling.withdraw();
      pulling = null;
    }
  }

  void close() {
    stopPulling();
    if (fetching != null) {
      fetching.withdraw();
    }
  }
}
