package dev.sluice.broker.front;

import dev.sluice.client.session.Event;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Notice;
import java.util.Optional;

/**
 * A {@link LocalClient}'s subscription. It has a credit window of its own, so it stalls by itself.
 *
 * <p>Its listener hears {@code onAccepted}; then rows, notices and one {@code onInForce}, in any
 * order; and {@code onEnded} last. A query that is refused has {@code onEnded} alone.
 */
public final class Feed {
  /** Hears a feed, on the loop, and never from inside a call to the feed or its client. */
  public interface Listener {
    /** The query is good, and {@link Feed#cursor} now says where it starts. */
    default void onAccepted() {}

    /** It is in force at every origin within reach. */
    default void onInForce() {}

    /**
     * Takes the rows from {@link Event.Rows#dealt()} on, and counts those taken with {@link
     * Event.Rows#dealt(int)}, which moves the cursor. Any that are left come again: at once, unless
     * the feed has been paused.
     */
    void onRows(Event.Rows rows);

    /** The broker has something to say, such as that a site is out of reach. */
    void onNotice(Notice notice);

    /** It has failed, or was a one-time query that has had all its rows. */
    void onEnded(Optional<Failure> failure);
  }

  private final LocalClient client;
  private final Subscriber subscriber;
  private final Listener listener;
  private boolean accepted;
  private boolean inForce;

  Feed(LocalClient client, Subscriber subscriber, Listener listener) {
    this.client = client;
    this.subscriber = subscriber;
    this.listener = listener;
  }

  /** Returns the cursor that covers exactly the rows that have been dealt with. */
  public Cursor cursor() {
    return subscriber.cursor();
  }

  /** Holds back its rows, and all that comes behind them, or lets them go. */
  public void setPaused(boolean paused) {
    client.setPaused(subscriber, paused);
  }

  /**
   * Runs a task once it is in force or cancelled, even if it is paused and so has not told its
   * listener.
   */
  public void whenInForce(Runnable task) {
    var unused =
        subscriber.inForce().thenAccept(failure -> failure.ifPresentOrElse(told -> {}, task));
  }

  /** Ends it. Its listener hears no more. */
  public void cancel() {
    client.cancel(subscriber);
  }

  void handle(Event event) {
    if (event instanceof Event.Rows rows) {
      listener.onRows(rows);
    } else if (event instanceof Event.Noticed noticed) {
      listener.onNotice(noticed.notice());
    } else if (event instanceof Event.Ended ended) {
      end(ended.failure());
    } else if (!accepted) {
      accepted = true;
      listener.onAccepted();
    } else if (!inForce) {
      inForce = true;
      listener.onInForce();
    }
  }

  void end(Optional<Failure> failure) {
    if (client.forget(subscriber)) {
      listener.onEnded(failure);
    }
  }
}
