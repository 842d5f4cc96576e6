package dev.sluice.broker.front;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.edge.Transport;
import dev.sluice.client.session.Event;
import dev.sluice.client.session.Session;
import dev.sluice.client.session.Subscriber;
import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.NotStored;
import dev.sluice.proto.wire.Publish;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Stored;
import dev.sluice.proto.wire.Subscribe;
import dev.sluice.readings.Batch;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One client of the core, inside the broker's process. It is used on the loop, and completes its
 * futures there. It never reconnects: once the core has closed it, all its work fails.
 *
 * <p>Back-pressure from the core is {@link Feed#setPaused} for one subscription, behind which a
 * credit window of rows may gather, or {@link #setReading} for them all, behind which far less
 * does.
 */
public final class LocalClient {
  private record Sent(
      long publisher, long sequence, CompletableFuture<Optional<NotStored>> outcome) {}

  private final Loop loop;
  private final Turns turns;
  private final Session session;
  private final Pipe pipe;
  private final Consumer<String> onClosed;
  private final Map<Subscriber, Feed> feeds = new HashMap<>();
  private final Queue<Sent> unanswered = new ArrayDeque<>();
  private @Nullable String endedBecause;
  private boolean reading = true;
  private boolean dispatchIsDue;

  LocalClient(
      Context context,
      Turns turns,
      String address,
      Function<Transport, Transport.Listener> core,
      Consumer<String> onClosed) {
    this.loop = context.loop();
    this.turns = turns;
    this.onClosed = onClosed;
    session = new Session(context.random()::nextLong);
    pipe = new Pipe(loop, address);
    pipe.setListener(new Answers());
    pipe.otherEnd().setListener(core.apply(pipe.otherEnd()));
    pipe.send(Message.of(Frame.newBuilder().setHello(Protocol.hello())));
  }

  /** Returns whether it takes work. Once it does not, the methods that add work throw. */
  public boolean isOpen() {
    return endedBecause == null;
  }

  /**
   * Sends one batch, for a caller that numbers its own and bounds those that are unanswered. The
   * future holds the refusal, if there is one. It fails if the client ends first, which leaves the
   * batch in doubt.
   */
  public CompletableFuture<Optional<NotStored>> publish(Publish.Builder publish, Batch batch) {
    requireOpen();
    CompletableFuture<Optional<NotStored>> outcome = new CompletableFuture<>();
    unanswered.add(new Sent(publish.getPublisher(), publish.getSequence(), outcome));
    pipe.send(Message.of(Frame.newBuilder().setPublish(publish), batch));
    return outcome;
  }

  /**
   * Opens a subscription, with the request's queries, bounds and cursor.
   *
   * @throws IllegalArgumentException if it has no query, or one that is too long
   */
  public Feed subscribe(Subscribe.Builder request, Feed.Listener listener) {
    requireOpen();
    Subscriber subscriber = session.subscribe(request.setOwnWindow(true).build());
    Feed feed = new Feed(this, subscriber, listener);
    feeds.put(subscriber, feed);
    var unused =
        subscriber
            .inForce()
            .thenAccept(
                failure -> {
                  if (failure.isPresent()) {
                    loop.execute(() -> feed.end(failure));
                  }
                });
    return feed;
  }

  /** Asks for the status or a plan, or runs a statement. A failure comes as a reply. */
  public CompletableFuture<Reply> ask(Request.Builder request) {
    requireOpen();
    return session.ask(request.build());
  }

  /** Stops or resumes taking anything from the core, acknowledgements and replies included. */
  public void setReading(boolean reading) {
    this.reading = reading;
    pace();
  }

  /** Ends its feeds without a word to their listeners, and fails what else is unanswered. */
  public void close() {
    feeds.clear();
    if (isOpen()) {
      end("the client has gone");
    }
  }

  void setPaused(Subscriber subscriber, boolean paused) {
    session.setPaused(subscriber, paused);
    dispatchSoon();
  }

  void cancel(Subscriber subscriber) {
    if (forget(subscriber)) {
      session.cancel(subscriber);
      dispatchSoon();
    }
  }

  /** Returns whether the feed was open until now. */
  boolean forget(Subscriber subscriber) {
    return feeds.remove(subscriber) != null;
  }

  private void requireOpen() {
    if (endedBecause != null) {
      throw new IllegalStateException(endedBecause);
    }
  }

  private void end(String reason) {
    endedBecause = reason;
    pipe.close();
    session.end(reason);
    for (Sent sent; (sent = unanswered.poll()) != null; ) {
      sent.outcome().completeExceptionally(new IllegalStateException(reason));
    }
  }

  /** Answers come nearly in order, so the search is short. */
  private void answer(long publisher, long sequence, Optional<NotStored> refusal) {
    for (Iterator<Sent> each = unanswered.iterator(); each.hasNext(); ) {
      Sent sent = each.next();
      if (sent.publisher() == publisher && sent.sequence() == sequence) {
        each.remove();
        sent.outcome().complete(refusal);
        return;
      }
    }
  }

  /** Nothing more is taken from the core while some of it waits for a turn. */
  private void pace() {
    pipe.setReading(reading && !dispatchIsDue);
  }

  private void dispatchSoon() {
    if (!dispatchIsDue && session.hasEvents()) {
      dispatchIsDue = true;
      pace();
      turns.later(
          () -> {
            dispatchIsDue = false;
            pace();
            dispatch();
          });
    }
  }

  private void dispatch() {
    for (Event event; (event = session.take()) != null; ) {
      Feed feed = feeds.get(event.subscriber());
      try {
        if (feed != null) {
          feed.handle(event);
        } else {
          session.cancel(event.subscriber());
        }
      } finally {
        session.release(event);
      }
    }
  }

  private final class Answers implements Transport.Listener {
    @Override
    public void onMessage(Message message, int wireBytes) {
      Frame frame = message.frame();
      if (!isOpen()) {
        return;
      } else if (frame.hasHello()) {
        session.connected(frame.getHello(), pipe::send);
      } else if (frame.hasRefused()) {
        onClosed(frame.getRefused().getReason());
      } else {
        session.message(message);
        if (frame.hasStored()) {
          Stored stored = frame.getStored();
          answer(stored.getPublisher(), stored.getSequence(), Optional.empty());
        } else if (frame.hasNotStored()) {
          NotStored refusal = frame.getNotStored();
          answer(refusal.getPublisher(), refusal.getSequence(), Optional.of(refusal));
        }
        if (session.hasEvents() && !turns.tryNow(LocalClient.this::dispatch)) {
          dispatchSoon();
        }
      }
    }

    @Override
    public void onWritable() {}

    @Override
    public void onClosed(String reason) {
      if (isOpen()) {
        end(reason);
        dispatch();
        // After the feeds that had yet to come into force have heard of it.
        loop.execute(() -> onClosed.accept(reason));
      }
    }
  }
}
