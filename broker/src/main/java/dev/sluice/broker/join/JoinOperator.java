package dev.sluice.broker.join;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.join.gather.Area;
import dev.sluice.broker.join.gather.Gatherer;
import dev.sluice.broker.join.gather.Share;
import dev.sluice.broker.join.pair.Pairer;
import dev.sluice.broker.join.pair.Spot;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Operator;
import dev.sluice.broker.operator.Source;
import dev.sluice.broker.routing.Origin;
import dev.sluice.predicate.query.Join;
import dev.sluice.proto.wire.JoinAnswer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's join: a {@link Couple} for each left origin with each right, and their cursor.
 */
final class JoinOperator implements Operator, Gatherer.Listener {
  private static final int PAGES_IN_FLIGHT = 4;

  /** Progress that yields no rows is saved no more often than this. */
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(1);

  private final Host host;
  private final Join join;
  private final Gatherer gatherer;
  private final Runnable onClosed;
  private final Pairer pairer;
  private final Chore lazyCheckpoint;
  private final Map<Long, Feed> lefts = new LinkedHashMap<>();
  private final Map<Long, Feed> rights = new LinkedHashMap<>();
  private final List<Couple> couples = new ArrayList<>();
  private final Set<Long> placed = new HashSet<>();
  private final Map<Long, Long> lossesTold = new HashMap<>();
  private Ledger ledger = new Ledger();
  private boolean hasStarted;
  private boolean continuesAnother;
  private boolean isStopped;
  private boolean isUnsaved;
  private int pagesInFlight;
  private int firstCouple;

  JoinOperator(Context context, Host host, Join join, Gatherer gatherer, Runnable onClosed) {
    this.host = host;
    this.join = join;
    this.gatherer = gatherer;
    this.onClosed = onClosed;
    this.pairer = new Pairer(host.query(), join, gatherer.limits().pageWeight());
    this.lazyCheckpoint = new Chore(context.loop(), this::saveIfReady);
  }

  @Override
  public void review() {
    if (!hasStarted) {
      hasStarted = true;
      restore();
    }
    if (isStopped || !place()) {
      return;
    }
    int first = firstCouple;
    for (int i = 0; i < couples.size() && host.isReady(); i++) {
      int index = (first + i) % couples.size();
      if (advance(couples.get(index))) {
        firstCouple = index + 1;
      }
    }
    if (isUnsaved && host.isOneTime() && isFinished()) {
      checkpoint(null);
    } else if (isUnsaved) {
      lazyCheckpoint.after(CHECKPOINT_INTERVAL);
    }
  }

  private void restore() {
    long rowsHad = host.takeRowsHad();
    Optional<Ledger> saved = Ledger.read(host.savedState(), rowsHad);
    ledger = saved.orElse(ledger);
    continuesAnother = saved.isEmpty();
    if (host.isEdited()) {
      ledger.forgetCounts();
    } else if (saved.isEmpty() && !host.savedState().isEmpty()) {
      onFailure("the cursor is damaged, or was saved by a newer version of Sluice");
    }
  }

  /** Takes in new origins and new surveys, and returns whether the join can go on. */
  private boolean place() {
    List<Source> left = host.sources(join.left().stream());
    List<Source> right = host.sources(join.right().stream());
    if ((long) left.size() * right.size() > Ledger.MAX_ENTRIES) {
      onFailure(
          String.format(
              Locale.ROOT,
              "a join may span %,d pairs of origins, but this has %,d by %,d",
              Ledger.MAX_ENTRIES,
              left.size(),
              right.size()));
      return false;
    }
    for (Source source : Stream.concat(left.stream(), right.stream()).toList()) {
      if (placed.add(source.origin().id())) {
        ledger.clamp(source.origin().id(), source.position());
      }
    }
    if (!left.isEmpty() && !right.isEmpty()) {
      left.forEach(source -> update(false, source));
      right.forEach(source -> update(true, source));
    }
    return true;
  }

  private void update(boolean isRight, Source source) {
    Share share = gatherer.share(isRight, source.origin());
    Feed feed = (isRight ? rights : lefts).get(source.origin().id());
    if (feed == null) {
      feed = new Feed(source, share);
      (isRight ? rights : lefts).put(source.origin().id(), feed);
      for (Feed other : (isRight ? lefts : rights).values()) {
        couple(isRight ? other : feed, isRight ? feed : other);
      }
    }
    feed.update(source, share, host.isReady());
    share.lost().ifPresent(lost -> tell(lost, source));
  }

  private void couple(Feed left, Feed right) {
    Progress progress =
        ledger.get(
            left.source().origin().id(),
            right.source().origin().id(),
            beginning(left.source()),
            beginning(right.source()));
    couples.add(new Couple(left, right, progress));
  }

  /** A cursor that another kind of query saved has had what lies before its positions. */
  private long beginning(Source source) {
    return continuesAnother ? source.position() : source.start();
  }

  private void tell(JoinAnswer.Lost lost, Source source) {
    Range gone = Range.of(lost.getRange()).within(new Range(source.start(), source.end()));
    Origin origin = source.origin();
    if (!gone.isEmpty() && gone.to() > lossesTold.getOrDefault(origin.id(), 0L)) {
      lossesTold.put(origin.id(), gone.to());
      host.notice(
          String.format(
              Locale.ROOT,
              "readings %d to %d of '%s' at '%s' can no longer be paired: %s",
              gone.from(),
              gone.to() - 1,
              origin.stream(),
              origin.site().name(),
              lost.getReason()),
          host.isOneTime() || gone.to() > source.position());
    }
  }

  /** Moves a couple on, and returns whether it has begun a page. */
  private boolean advance(Couple couple) {
    if (couple.busy) {
      return false;
    }
    Progress progress = couple.progress;
    long before = progress.position(false) + progress.position(true);
    Area area = couple.nextGathered(gatherer.meeting(couple.left.share(), couple.right.share()));
    isUnsaved |= progress.position(false) + progress.position(true) != before;
    if (area == null || pagesInFlight == PAGES_IN_FLIGHT) {
      return false;
    }
    Pairer.Input left = input(couple.left.share(), area.left());
    Pairer.Input right = input(couple.right.share(), area.right());
    boolean rightDrives = progress.rightDrives();
    Spot from = progress.spot();
    couple.busy = true;
    pagesInFlight++;
    gatherer
        .strand()
        .submit(() -> pairer.page(left, right, rightDrives, from), page -> onPage(couple, page));
    return true;
  }

  private static Pairer.Input input(Share share, Range range) {
    return new Pairer.Input(share.holdings(), share.provenance(), range);
  }

  private void onPage(Couple couple, Pairer.Page page) {
    couple.busy = false;
    pagesInFlight--;
    if (isStopped) {
      return;
    }
    int rows = page.outputs().size();
    int had = couple.progress.beginPage(rows, page.next());
    if (had < rows) {
      checkpoint(couple.progress);
      host.emit(page.fields().slice(had, rows), page.outputs().slice(had, rows));
    }
    couple.progress.endPage(rows, page.next());
    isUnsaved = true;
    if (had < rows) {
      checkpoint(null);
    }
    host.review();
  }

  private void saveIfReady() {
    if (isUnsaved && !isStopped && host.isReady()) {
      checkpoint(null);
    }
  }

  private void checkpoint(@Nullable Progress emitting) {
    isUnsaved = false;
    continuesAnother = false;
    host.checkpoint(ledger.positions(), ledger.write(emitting));
  }

  private Stream<Feed> feeds() {
    return Stream.concat(lefts.values().stream(), rights.values().stream());
  }

  @Override
  public boolean isInForce() {
    return feeds().map(Feed::share).allMatch(share -> !share.isInReach() || share.open());
  }

  @Override
  public boolean isFinished() {
    return couples.stream()
        .allMatch(c -> c.isDone() || (!c.busy && (isAbsent(c.left) || isAbsent(c.right))));
  }

  private boolean isAbsent(Feed feed) {
    return feed.share().isGone() || host.isMissing(feed.source().origin().site());
  }

  @Override
  public boolean isComplete(Origin origin) {
    return couples.stream()
        .filter(couple -> !couple.isDone())
        .flatMap(couple -> Stream.of(couple.left, couple.right))
        .noneMatch(feed -> feed.source().origin().id() == origin.id() && isAbsent(feed));
  }

  @Override
  public long furthest(Origin origin) {
    return feeds()
        .filter(feed -> feed.source().origin().id() == origin.id())
        .mapToLong(Feed::frontier)
        .max()
        .orElse(0);
  }

  @Override
  public long lag() {
    Map<Feed, Long> behind = new HashMap<>();
    for (Couple couple : couples) {
      for (boolean isRight : new boolean[] {false, true}) {
        Feed feed = couple.side(isRight);
        long known = Math.min(feed.source().end(), feed.share().horizon());
        behind.merge(feed, Math.max(0, known - couple.progress.position(isRight)), Math::max);
      }
    }
    return behind.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public void onChange() {
    host.review();
  }

  @Override
  public void onFailure(String reason) {
    isStopped = true;
    host.fail(reason);
  }

  @Override
  public void close() {
    isStopped = true;
    gatherer.listeners().remove(this);
    onClosed.run();
  }
}
