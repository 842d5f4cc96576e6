package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.pair.Holdings;
import dev.sluice.broker.join.site.Asker.Answer;
import dev.sluice.broker.join.vector.Keying;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.FieldLists;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.readings.Provenance;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One origin's share of one side of a join, as the subscriber's broker knows it. */
public final class Share {
  /** Readings that come faster than this are taken together, so a round's messages serve many. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  final Census census;
  private final Gatherer gatherer;
  private final SideSpec spec;
  private final Holdings holdings;

  /** Where each open survey starts. */
  private final NavigableSet<Long> surveys = new TreeSet<>();

  private Origin origin;
  private @Nullable Line line;
  private boolean isOpen;
  private boolean isGone;
  private boolean isClosed;
  private long headWhenOpened;
  private long furthest;
  private double bytesPerRow = 1;
  private long nextPollNanos;
  private JoinAnswer.@Nullable Lost lost;

  Share(Gatherer gatherer, SideSpec spec, Origin origin) {
    this.gatherer = gatherer;
    this.spec = spec;
    this.origin = origin;
    this.census = new Census(gatherer.limits.stepRows());
    this.holdings =
        new Holdings(new Keying(spec.keys(), spec.withinNanos()), gatherer.memory, gatherer.tally);
    this.nextPollNanos = gatherer.services.context().loop().nanos();
  }

  public Origin origin() {
    return origin;
  }

  /** Returns the readings that are here, which only the gatherer's strand may touch. */
  public Holdings holdings() {
    return holdings;
  }

  /** Returns what gives its readings their {@code @origin} and {@code @id}. */
  public Provenance provenance() {
    return gatherer.services.sharing().relay(origin).provenance();
  }

  /** Returns the span of the readings that the origin no longer has, if any were needed. */
  public Optional<JoinAnswer.Lost> lost() {
    return Optional.ofNullable(lost);
  }

  /** Returns whether its broker says that it has no such origin, as after a restore. */
  public boolean isGone() {
    return isGone;
  }

  public boolean isInReach() {
    return !isGone && gatherer.services.topology().isReachable(origin.site());
  }

  /** Returns whether the origin has a session for it, and if not opens one when it can. */
  public boolean open() {
    if (line != null && line.hasEnded()) {
      line = null;
    }
    if (line == null && isInReach() && !isClosed) {
      openLine();
    }
    return line != null && isOpen;
  }

  private void openLine() {
    Line opening = new Line(this, gatherer);
    line = opening;
    isOpen = false;
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    ask.getOpenBuilder()
        .setOrigin(origin.id())
        .setEpoch(origin.lineage().latest())
        .setKeys(spec.keys().sql())
        .setEveryField(spec.fields().isAll())
        .addAllFields(spec.fields().names())
        .putAllParts(FieldLists.toWire(spec.fields()).getPartsMap())
        .setWithinNanos(spec.withinNanos());
    opening.ask(
        ask,
        answer -> {
          isGone = answer.body().getGone();
          isOpen = !isGone;
          headWhenOpened = answer.body().getHead();
        },
        opening::end);
  }

  /** Returns the session's line if it can be asked now. */
  @Nullable Line line() {
    return open() && isInReach() ? line : null;
  }

  /** Returns how far the origin is known to reach. */
  public long horizon() {
    return Math.max(headWhenOpened, census.end());
  }

  /** Returns how far a range has been surveyed without a break, and has the rest surveyed. */
  public long survey(Range range) {
    Range hole = census.firstHole(range);
    Line ready = hole.isEmpty() || surveys.contains(hole.from()) ? null : line();
    if (ready != null) {
      Long next = surveys.higher(hole.from());
      long to = next == null ? hole.to() : Math.min(next, hole.to());
      // History is described even if none of it passes the filter; a poll would wait instead.
      to = to == Reader.ENDLESS && hole.from() < headWhenOpened ? headWhenOpened : to;
      long waitNanos = nextPollNanos - gatherer.services.context().loop().nanos();
      if (to == Reader.ENDLESS && waitNanos > 0) {
        gatherer.changeAfter(Duration.ofNanos(waitNanos));
      } else {
        survey(ready, hole.from(), to);
      }
    }
    return Math.min(hole.from(), range.to());
  }

  private void survey(Line ready, long from, long to) {
    surveys.add(from);
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    JoinAsk.Survey.Builder survey = ask.getSurveyBuilder().setFrom(from);
    survey.setShipBytes(gatherer.bytesWorthShipping(spec));
    if (to != Reader.ENDLESS) {
      survey.setTo(to);
    }
    ready.ask(ask, answer -> onSurveyed(ready, from, answer), () -> surveys.remove(from));
  }

  private void onSurveyed(Line asked, long from, Answer answer) {
    JoinAnswer.Surveyed surveyed = answer.body().getSurveyed();
    Stretch stretch = Stretch.of(from, surveyed);
    furthest = Math.max(furthest, surveyed.getTo());
    bytesPerRow = stretch.rows() > 0 ? stretch.bytesPerRow() : bytesPerRow;
    nextPollNanos = gatherer.services.context().loop().nanos() + POLL_INTERVAL.toNanos();
    asked.offer(answer);
    asked.receive(
        surveyed.getShipped() ? answer.body().getQueued() : 0,
        isHere -> {
          surveys.remove(from);
          if (isHere) {
            census.add(stretch);
          }
          gatherer.onChange();
        });
  }

  /** Returns as much of the start of a surveyed range as one round may take. */
  public Range step(Range range) {
    return census.step(range);
  }

  /** Returns about how many readings of a surveyed range pass the filter. */
  public long rows(Range range) {
    return census.sum(range).rows();
  }

  /** Brings all of a range here, and tells {@code done} whether it could. */
  void ship(Range range, Consumer<Boolean> done) {
    Range lacking = census.narrow(range, stretch -> stretch.lacking() > 0);
    Line ready = line();
    if (lacking == null || ready == null) {
      done.accept(lacking == null);
      return;
    }
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    ask.getSelectBuilder().setRange(lacking.toWire());
    ready.ask(
        ask,
        answer ->
            ready.receive(
                answer.body().getQueued(),
                isHere -> {
                  if (isHere) {
                    census.markWhole(lacking);
                  }
                  done.accept(isHere);
                }),
        () -> done.accept(false));
  }

  void store(Answer answer, Runnable done) {
    Provenance provenance = provenance();
    JoinAnswer.Page page = answer.body().getPage();
    gatherer.strand.submit(
        () -> {
          for (int i = 0; i < answer.batches().size(); i++) {
            holdings.add(answer.batches().get(i).withProvenance(provenance), page.getSifted(i));
          }
          return page;
        },
        stored -> done.run());
  }

  double bytesPerRow() {
    return bytesPerRow;
  }

  void onLost(JoinAnswer.Lost span) {
    lost = span;
  }

  void onRoutesChanged() {
    if (line != null) {
      line.proceed();
    }
  }

  /** Takes a new epoch, unless the log has branched behind what is known of it. */
  boolean follow(Origin changed) {
    if (changed.lineage().agreesUpTo(origin.lineage()) < furthest) {
      return false;
    }
    origin = changed;
    isGone = false;
    headWhenOpened = 0;
    if (line != null) {
      line.end();
    }
    return true;
  }

  void close() {
    isClosed = true;
    if (line != null) {
      line.close();
    }
  }
}
