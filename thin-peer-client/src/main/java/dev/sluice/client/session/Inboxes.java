package dev.sluice.client.session;

import dev.sluice.proto.wire.Credit;
import dev.sluice.proto.wire.Frame;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The events that wait for handlers: a queue for each credit window, served in turn. Credit goes
 * back only when the events ahead of it are spent, so the broker's window bounds each queue.
 */
final class Inboxes {
  /** One window's events. */
  static final class Inbox {
    private final ArrayDeque<Event> events = new ArrayDeque<>();
    private boolean paused;
    private boolean inTurns;
  }

  private final Line line;
  private final Inbox shared = new Inbox();
  private final ArrayDeque<Inbox> turns = new ArrayDeque<>();
  private @Nullable Event out;

  Inboxes(Line line) {
    this.line = line;
  }

  Inbox shared() {
    return shared;
  }

  void add(Event event) {
    Subscriber subscriber = event.subscriber();
    subscriber.waitingEvents++;
    subscriber.inbox().events.add(event);
    giveTurn(subscriber.inbox());
  }

  /** Answers the broker once all that the inbox now holds is spent. */
  void owe(Inbox inbox, int window) {
    Event last = inbox.events.peekLast();
    if (last == null) {
      credit(window);
    } else {
      last.credits = last.creditConnection == line.connection() ? last.credits + 1 : 1;
      last.creditConnection = line.connection();
    }
  }

  void setPaused(Inbox inbox, boolean paused) {
    if (inbox == shared) {
      throw new IllegalArgumentException("only a subscription with its own window can pause");
    }
    inbox.paused = paused;
    giveTurn(inbox);
  }

  /** Lets an inbox be rid of a cancelled subscription's events, even if it is paused. */
  void giveTurn(Inbox inbox) {
    if (!inbox.inTurns && !inbox.events.isEmpty()) {
      inbox.inTurns = true;
      turns.add(inbox);
    }
  }

  boolean anyReady() {
    return !turns.isEmpty();
  }

  boolean hasOut(Subscriber subscriber) {
    return out != null && out.subscriber() == subscriber;
  }

  @Nullable Event take() {
    if (out != null) {
      throw new IllegalStateException("the last event has not been released");
    }
    for (Inbox inbox = turns.peek(); inbox != null; inbox = turns.peek()) {
      Event event = inbox.events.peek();
      if (event != null && event.subscriber().cancelled) {
        spendFirst(inbox);
      } else if (event == null || (inbox.paused && event instanceof Event.Rows)) {
        turns.removeFirst().inTurns = false;
      } else {
        out = event;
        return event;
      }
    }
    return null;
  }

  /** Takes back the event that is out, and returns whether it is spent. */
  boolean release(Event event) {
    if (event != out) {
      throw new IllegalStateException("this event is not out");
    }
    out = null;
    Inbox inbox = turns.removeFirst();
    inbox.inTurns = false;
    boolean spent = !(event instanceof Event.Rows rows) || rows.dealt() == rows.size();
    if (spent) {
      spendFirst(inbox);
    }
    giveTurn(inbox);
    return spent;
  }

  private void spendFirst(Inbox inbox) {
    Event event = inbox.events.removeFirst();
    Subscriber subscriber = event.subscriber();
    subscriber.waitingEvents--;
    boolean windowOpen = inbox == shared || subscriber.number != 0;
    if (windowOpen && line.isUp() && event.creditConnection == line.connection()) {
      for (int i = 0; i < event.credits; i++) {
        credit(inbox == shared ? 0 : subscriber.number);
      }
    }
  }

  private void credit(int window) {
    line.send(Frame.newBuilder().setCredit(Credit.newBuilder().setWindow(window)));
  }
}
