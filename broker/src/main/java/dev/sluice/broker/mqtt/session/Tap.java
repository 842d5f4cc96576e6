package dev.sluice.broker.mqtt.session;

import dev.sluice.broker.mqtt.delivery.Subscriber;
import dev.sluice.broker.mqtt.packet.Reason;
import dev.sluice.broker.mqtt.store.Message;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Leads one {@link Feed} into a session, for as long as one connection lasts. */
final class Tap implements Feed.Sink, Subscriber.Source {
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  private record Chunk(List<Message> messages, boolean areRetained, byte[] cursor) {}

  private final Connection connection;
  private final Session session;
  private final Subscription subscription;
  private final Queue<Chunk> chunks = new ArrayDeque<>(1);
  private @Nullable BiConsumer<Reason, String> answer;
  private @Nullable Feed feed;
  private boolean closed;

  /** Makes one whose SUBACK, unless it has been sent already, waits for an answer. */
  Tap(
      Connection connection,
      Session session,
      Subscription subscription,
      @Nullable BiConsumer<Reason, String> answer) {
    this.connection = connection;
    this.session = session;
    this.subscription = subscription;
    this.answer = answer;
  }

  void open(Feed.Request request) {

    feed = connection.feeds().open(request, this);
    if (closed) {
      feed.close();
    }
  }

  void close() {
    if (!closed) {
      closed = true;
      session.subscriber.setSource(this, false);
      if (feed != null) {
        feed.close();
      }
    }
  }

  @Override
  public void onOpened(byte[] cursor) {
    BiConsumer<Reason, String> waiting = answer;
    answer = null;
    if (!closed && waiting != null) {
      session.subscriptions.put(subscription);
      session.subscriptions.setCursor(subscription.text(), cursor);
      session.progress.soon();
      session.subscriber.setSource(this, true);
      waiting.accept(Reason.granted(subscription.options().qos()), "");
    }
  }

  @Override
  public void onRefused(Reason reason, String text) {
    if (closed) {
      return;
    }
    if (reason == Reason.QUOTA_EXCEEDED || reason == Reason.SERVER_BUSY) {
      // Clients subscribe again at each connection, and must not lose their place by it.
      session.subscriptions.closeTap(subscription.text());
    } else {
      session.subscriptions.remove(subscription.text());
    }
    if (answer != null) {
      answer.accept(reason, text);
    } else {
      connection.soon(() -> connection.fail(reason, text));
    }
  }

  @Override
  public boolean isReady() {
    return chunks.isEmpty() && !closed;
  }

  @Override
  public void onMessages(List<Message> messages, boolean areRetained, byte[] cursorAfter) {
    if (messages.size() > Feed.MAX_MESSAGES) {
      throw new IllegalArgumentException(messages.size() + " messages came at once");
    } else if (!closed) {
      chunks.add(new Chunk(messages, areRetained, cursorAfter));
      session.subscriber.setSource(this, true);
      session.subscriber.wake();
    }
  }

  @Override
  public boolean supply() {
    Chunk next = answer == null ? chunks.poll() : null;
    if (next == null) {
      return false;
    }
    session.subscriptions.setCursor(subscription.text(), next.cursor());
    session.subscriber.add(next.messages(), subscription.options(), next.areRetained());
    if (chunks.isEmpty()) {
      connection.soon(this::resume);
    }
    return true;
  }

  private void resume() {
    if (feed != null && isReady()) {
      feed.resume();
    }
  }
}
