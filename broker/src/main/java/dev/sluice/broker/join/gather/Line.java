package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.site.Asker.Answer;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.proto.wire.JoinAsk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * This broker's end of one session at an origin. It pulls the session's queue, a few pages at a
 * time. An outage only pauses it; it ends when the origin's broker forgets the session.
 */
final class Line {
  private static final int PAGES_IN_FLIGHT = 4;
  private static final int MAX_PAGE_ROWS = 8192;

  private record Waiter(long queued, Consumer<Boolean> done) {}

  final long id;
  private final Share share;
  private final Gatherer gatherer;
  private final List<Waiter> waiters = new ArrayList<>();

  /** The ends of the parts of the queue, by their starts, that are yet to be asked for. */
  private final NavigableMap<Long, Long> wanted = new TreeMap<>();

  /** The same for those that are on their way, or being stored. */
  private final NavigableMap<Long, Long> coming = new TreeMap<>();

  private long queued;
  private boolean ended;

  Line(Share share, Gatherer gatherer) {
    this.share = share;
    this.gatherer = gatherer;
    this.id = gatherer.services.context().random().nextLong() | 1;
  }

  /** Asks the session. Later calls {@code done}, or else {@code failed}. */
  void ask(JoinAsk.Builder ask, Consumer<Answer> done, Runnable failed) {
    gatherer.asker.ask(
        share.origin().site().id(),
        ask.setSession(id).setReceived(received()),
        List.of(),
        answer -> {
          if (answer.isPresent() && answer.get().body().getForgotten()) {
            end();
          }
          if (ended || answer.isEmpty()) {
            failed.run();
          } else {
            if (answer.get().body().hasLost()) {
              share.onLost(answer.get().body().getLost());
            }
            done.accept(answer.get());
            if (answer.get().body().getOutworn()) {
              gatherer.drop(share);
            }
          }
          gatherer.onChange();
        });
  }

  /** Takes the page that came along with a survey, unless it has been asked for meanwhile. */
  void offer(Answer answer) {
    JoinAnswer.Page page = answer.body().getPage();
    if (page.getCount() > 0 && page.getOffset() == queued) {
      queued += page.getCount();
      store(page.getOffset(), queued, answer);
    }
  }

  /** Later tells {@code done} true once the queue is here up to a length, or false if it ends. */
  void receive(long length, Consumer<Boolean> done) {
    waiters.add(new Waiter(length, done));
    if (length > queued) {
      Map.Entry<Long, Long> last = wanted.lastEntry();
      wanted.put(last != null && last.getValue() == queued ? last.getKey() : queued, length);
      queued = length;
    }
    proceed();
  }

  /** Answers those who wait no longer, and asks for more if the origin is in reach. */
  void proceed() {
    long received = received();
    List<Waiter> served = waiters.stream().filter(w -> ended || w.queued <= received).toList();
    waiters.removeIf(waiter -> ended || waiter.queued <= received);
    served.forEach(waiter -> waiter.done.accept(waiter.queued <= received));
    while (!ended && !wanted.isEmpty() && coming.size() < PAGES_IN_FLIGHT && share.isInReach()) {
      Map.Entry<Long, Long> first = wanted.pollFirstEntry();
      long pageRows = 1 + (long) (gatherer.limits.pageBytes() / share.bytesPerRow());
      long end = Math.min(first.getValue(), first.getKey() + Math.min(pageRows, MAX_PAGE_ROWS));
      want(end, first.getValue());
      pull(first.getKey(), end);
    }
  }

  private void pull(long from, long to) {
    coming.put(from, to);
    JoinAsk.Builder ask = JoinAsk.newBuilder();
    ask.getPullBuilder().setOffset(from).setCount((int) (to - from));
    ask(
        ask,
        answer -> {
          long end = from + answer.body().getPage().getCount();
          if (end == from || end > to) {
            gatherer.fail(
                "'" + share.origin().site().name() + "' sent a page that was not asked for");
          } else {
            want(end, to);
            store(from, end, answer);
          }
        },
        () -> {
          coming.remove(from);
          want(from, to);
        });
  }

  private void want(long from, long to) {
    if (from < to) {
      wanted.put(from, to);
    }
  }

  private void store(long from, long to, Answer answer) {
    coming.put(from, to);
    share.store(
        answer,
        () -> {
          coming.remove(from);
          proceed();
        });
  }

  private long received() {
    long unasked = wanted.isEmpty() ? queued : wanted.firstKey();
    return coming.isEmpty() ? unasked : Math.min(unasked, coming.firstKey());
  }

  boolean hasEnded() {
    return ended;
  }

  /** The session is no more. */
  void end() {
    ended = true;
    proceed();
  }

  /** Ends it, and lets the origin's broker free the session before its lease runs out. */
  void close() {
    if (!ended) {
      end();
      ask(JoinAsk.newBuilder().setClose(true), answer -> {}, () -> {});
    }
  }
}
