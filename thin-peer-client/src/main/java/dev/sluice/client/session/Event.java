package dev.sluice.client.session;

import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Notice;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.Shape;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Something for a subscription's handler. A subscription's events come in order, and any thread may
 * call their public methods.
 */
public abstract sealed class Event {
  private final Subscriber subscriber;

  /** The credits that fall due once this event is spent, and the connection they are owed on. */
  int credits;

  long creditConnection;

  private Event(Subscriber subscriber) {
    this.subscriber = subscriber;
  }

  /** Returns whose event this is. */
  public final Subscriber subscriber() {
    return subscriber;
  }

  /** Lets the cursor move past this event. */
  void releaseHolds() {}

  /** The subscription was accepted, or came into force: its cursor is worth saving. */
  public static final class Moved extends Event {
    Moved(Subscriber subscriber) {
      super(subscriber);
    }
  }

  /** The broker has something to say. The cursor does not pass a loss until it has been told. */
  public static final class Noticed extends Event {
    private final Notice notice;
    private final List<Standing<?>> held;

    Noticed(Subscriber subscriber, Notice notice) {
      super(subscriber);
      this.notice = notice;
      held = notice.getIncomplete() ? subscriber.progress.standings() : List.of();
      held.forEach(Standing::holdHere);
    }

    /** Returns what the broker said. */
    public Notice notice() {
      return notice;
    }

    @Override
    void releaseHolds() {
      held.forEach(Standing::releaseOldestHold);
    }
  }

  /** The subscription's last event. */
  public static final class Ended extends Event {
    private final Optional<Failure> failure;

    Ended(Subscriber subscriber, Optional<Failure> failure) {
      super(subscriber);
      this.failure = failure;
    }

    /** Returns why it ended, unless it was a one-time query that has had all its rows. */
    public Optional<Failure> failure() {
      return failure;
    }
  }

  /**
   * The rows of one delivery that the subscription matched, in their origin's order. A reading that
   * several of its queries matched is a row for each.
   */
  public static final class Rows extends Event {
    final Standing<?> standing;
    private final Views views;
    private final Picks picks;
    private final List<Shape> shapes;
    private final AtomicInteger dealt = new AtomicInteger();

    /** Makes rows that hold the cursor back. Their lane already stands at the delivery's end. */
    Rows(Subscriber subscriber, Place place, Views views, Picks picks) {
      this(subscriber, views, picks, place);
      Mark end = place.received();
      place.hold(
          () -> {
            int next = dealt();
            return next == size() ? end : end.at(views.position(row(next)));
          });
    }

    /** Makes an operator's rows, which hold its checkpoint back and move it past themselves. */
    Rows(Subscriber subscriber, Checkpoint checkpoint, Views views, int query) {
      this(subscriber, views, Picks.all(views.size(), query), checkpoint);
      OperatorCursor before = checkpoint.received();
      checkpoint.hold(() -> Checkpoint.after(before, dealt()));
      checkpoint.moveTo(Checkpoint.after(before, views.size()));
    }

    private Rows(Subscriber subscriber, Views views, Picks picks, Standing<?> standing) {
      super(subscriber);
      this.standing = standing;
      this.views = views;
      this.picks = picks;
      shapes = subscriber.shapes;
    }

    /** Returns the number of rows, which is at least 1. */
    public int size() {
      return picks.size();
    }

    /** Returns which of the subscription's queries a row answers, from 0. */
    public int query(int index) {
      return picks.query(Objects.checkIndex(index, size()));
    }

    /** Returns the batch that holds a row, with the fields that its query selects. */
    public Batch batch(int index) {
      return views.of(shapes.get(query(index)));
    }

    /** Returns a row's place in its {@link #batch}. */
    public int row(int index) {
      return picks.row(Objects.checkIndex(index, size()));
    }

    /** Returns a row as a reading. */
    public Reading reading(int index) {
      return batch(index).reading(row(index));
    }

    /** Returns how many rows have been dealt with. */
    public int dealt() {
      return dealt.getAcquire();
    }

    /** Says that the first {@code count} rows have been dealt with. It needs no lock. */
    public void dealt(int count) {
      dealt.setRelease(count);
    }

    @Override
    void releaseHolds() {
      standing.releaseOldestHold();
    }
  }
}
