package dev.sluice.broker.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A subscription's members, and which of them are due for review. News of one costs the same
 * however many there are, since a subscription may read thousands of streams.
 */
final class Members {
  private final List<Member> all = new ArrayList<>();
  private final Stragglers outOfForce = new Stragglers(Member::isInForce);
  private final Stragglers unfinished = new Stragglers(Member::isFinished);
  private Set<Member> due = new LinkedHashSet<>();

  void add(Member member) {
    all.add(member);
  }

  void forEach(Consumer<Member> action) {
    all.forEach(action);
  }

  void markDue(Member member) {
    due.add(member);
  }

  void markAllDue() {
    due.addAll(all);
  }

  /** Reviews those that are due, and returns them. */
  Set<Member> review() {
    Set<Member> reviewed = due;
    due = new LinkedHashSet<>();
    reviewed.forEach(Member::review);
    return reviewed;
  }

  boolean areInForce() {
    return outOfForce.areNone();
  }

  boolean areFinished() {
    return unfinished.areNone();
  }

  boolean areLevel() {
    return all.stream().allMatch(Member::isLevel);
  }

  long lag() {
    return all.stream().mapToLong(Member::lag).sum();
  }

  void close() {
    all.forEach(Member::close);
    all.clear();
    due.clear();
  }

  /** The members that failed a test when last asked. While the first still does, none other is. */
  private final class Stragglers {
    private final Predicate<Member> test;
    private final Deque<Member> failed = new ArrayDeque<>(1);

    Stragglers(Predicate<Member> test) {
      this.test = test;
    }

    boolean areNone() {
      while (!failed.isEmpty() && test.test(failed.peek())) {
        failed.remove();
      }
      if (failed.isEmpty()) {
        // One that has passed may fail again, as when its stream gains an origin.
        all.stream().filter(test.negate()).forEach(failed::add);
      }
      return failed.isEmpty();
    }
  }
}
