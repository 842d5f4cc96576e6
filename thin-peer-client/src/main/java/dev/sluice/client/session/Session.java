package dev.sluice.client.session;

import dev.sluice.proto.Message;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.Hello;
import dev.sluice.proto.wire.Reply;
import dev.sluice.proto.wire.Request;
import dev.sluice.proto.wire.Subscribe;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One client's publishers, subscriptions and requests, over any number of connections.
 *
 * <ul>
 *   <li>Disconnected, as at first: work is taken and kept. {@link #connected} sends all that is
 *       unanswered.
 *   <li>Connected: work is sent at once, and {@link #message} brings the answers. {@link
 *       #disconnected} loses nothing.
 *   <li>Ended, by {@link #end}: all that is unanswered fails, and no work may be added.
 * </ul>
 *
 * <p>Acknowledgements, replies and {@link Subscriber#inForce} take effect inside {@link #message},
 * so that a handler may wait for them. What handlers are to see waits for {@link #take}.
 */
public final class Session {
  private record Question(Request request, CompletableFuture<Reply> reply) {}

  private final Line line = new Line();
  private final Inboxes inboxes = new Inboxes(line);
  private final Subscribers subscribers = new Subscribers(line, inboxes);
  private final Outboxes outboxes;
  private final Map<Integer, Question> questions = new LinkedHashMap<>();
  private int lastQuestion;

  /** Makes a disconnected session. The ids must be random: no two clients may draw the same. */
  public Session(LongSupplier publisherIds) {
    outboxes = new Outboxes(publisherIds);
  }

  /** Takes a new connection, once the Hellos have crossed. The sink must not call the session. */
  public void connected(Hello broker, Consumer<Message> sink) {
    line.up(sink);
    subscribers.connected();
    outboxes.connected(broker);
    questions.values().forEach(this::send);
  }

  /** Learns that the connection is gone. */
  public void disconnected() {
    line.down();
    subscribers.disconnected();
  }

  /**
   * Returns whether batches have been sent and not answered. Only the same broker can tell whether
   * they are stored, so a connection to any other fails their publishers.
   */
  public boolean holdsOut() {
    return outboxes.anyInFlight();
  }

  /** Returns whether the latest broker was one of a site, whose others count as the same. */
  public boolean isAtSite() {
    return outboxes.site() != 0;
  }

  /** Returns whether a connection to a broker would fail publishers. */
  public boolean holdsOutAgainst(Hello broker) {
    return holdsOut() && !outboxes.knowsBatches(broker);
  }

  /**
   * Takes the connection's next message.
   *
   * @throws ProtocolFault if the broker may not send it
   */
  public void message(Message message) {
    Frame frame = message.frame();
    switch (frame.getBodyCase()) {
      case DELIVERY -> subscribers.onDelivery(frame.getDelivery(), message.batches());
      case RESULTS -> subscribers.onResults(frame.getResults(), message.batches());
      case STORED -> outboxes.onStored(frame.getStored());
      case NOT_STORED -> outboxes.onNotStored(frame.getNotStored());
      case ACCEPTED -> subscribers.onAccepted(frame.getAccepted());
      case REJECTED -> subscribers.onRejected(frame.getRejected());
      case LANE -> subscribers.onLane(frame.getLane());
      case LOCATED -> subscribers.onLocated(frame.getLocated());
      case IN_FORCE -> subscribers.onInForce(frame.getInForce());
      case NOTICE -> subscribers.onNotice(frame.getNotice());
      case FINISHED -> subscribers.onFinished(frame.getFinished());
      case REPLY -> onReply(frame.getReply());
      case PING -> {}
      default -> throw new ProtocolFault("a client " + frame.getBodyCase());
    }
  }

  /**
   * Makes a publisher. It costs the session nothing while all its readings are acknowledged.
   *
   * @throws IllegalArgumentException if no stream can have this name
   */
  public Outbox publisher(String stream) {
    Protocol.streamNameFault(stream)
        .ifPresent(
            fault -> {
              throw new IllegalArgumentException(fault);
            });
    return new Outbox(stream, line, outboxes);
  }

  /** Returns the {@link Outbox#flush} of each publisher that has unacknowledged readings. */
  public List<CompletableFuture<Optional<String>>> flushAll() {
    return outboxes.flushAll();
  }

  /**
   * Opens a subscription. The session fills in its number, and divides a long list of queries.
   *
   * @throws IllegalArgumentException if it has no query, or one past {@link
   *     Protocol#MAX_QUERY_CHARS}
   */
  public Subscriber subscribe(Subscribe request) {
    if (request.getQueriesCount() == 0) {
      throw new IllegalArgumentException("a subscription needs at least one query");
    }
    request.getQueriesList().forEach(Protocol::requireShortQuery);
    return subscribers.open(request);
  }

  /** Ends a subscription, and drops its waiting events. One that is out must still be released. */
  public void cancel(Subscriber subscriber) {
    subscribers.cancel(subscriber);
  }

  /** Holds back, or lets go, the rows of a subscription that has its own window. */
  public void setPaused(Subscriber subscriber, boolean paused) {
    inboxes.setPaused(subscriber.inbox(), paused);
  }

  /** Asks the broker, again after each reconnect. To stop asking, cancel the future. */
  public CompletableFuture<Reply> ask(Request request) {
    Protocol.requireShortQuery(request.getExplain());
    Protocol.requireShortQuery(request.getExecute().getSql());
    questions.values().removeIf(question -> question.reply().isDone());
    Question question =
        new Question(request.toBuilder().setId(++lastQuestion).build(), new CompletableFuture<>());
    questions.put(lastQuestion, question);
    send(question);
    return question.reply();
  }

  /** Returns whether {@link #take} may have an event. */
  public boolean hasEvents() {
    return inboxes.anyReady();
  }

  /** Returns the next event, or null. It must be {@linkplain #release released} before the next. */
  public @Nullable Event take() {
    return inboxes.take();
  }

  /**
   * Takes back an event that has been handled. Rows that were not all {@linkplain Event.Rows#dealt
   * dealt with} come again.
   */
  public void release(Event event) {
    boolean spent = inboxes.release(event);
    subscribers.released(event, spent);
  }

  /** Fails all that is unanswered. Each subscription has its waiting events, and then its end. */
  public void end(String reason) {
    disconnected();
    Failure failure = Failure.newBuilder().setReason(reason).build();
    outboxes.abandonAll(reason);
    subscribers.failAll(failure);
    Reply reply = Reply.newBuilder().setFailure(failure).build();
    questions.values().forEach(question -> question.reply().complete(reply));
    questions.clear();
  }

  private void send(Question question) {
    if (line.isUp() && !question.reply().isDone()) {
      line.send(Frame.newBuilder().setRequest(question.request()));
    }
  }

  private void onReply(Reply reply) {
    Question question = questions.remove(reply.getId());
    if (question != null) {
      question.reply().complete(reply);
    }
  }
}
