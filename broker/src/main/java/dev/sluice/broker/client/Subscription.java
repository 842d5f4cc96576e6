package dev.sluice.broker.client;

import static java.util.Objects.requireNonNull;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.link.Window;
import dev.sluice.broker.routing.UnmetPeers;
import dev.sluice.broker.sharing.Descriptions;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.Accepted;
import dev.sluice.proto.wire.Bound;
import dev.sluice.proto.wire.Cursor;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Finished;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.InForce;
import dev.sluice.proto.wire.Notice;
import dev.sluice.proto.wire.OperatorCursor;
import dev.sluice.proto.wire.Rejected;
import dev.sluice.proto.wire.Status;
import dev.sluice.proto.wire.StreamCursor;
import dev.sluice.proto.wire.Subscribe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Queries that share one cursor. It goes through its {@link State}s in order, and may close from
 * any.
 *
 * <ul>
 *   <li>GATHERING, until the last of its queries has come;
 *   <li>COMPILING, off the loop, and then into the streams' indexes a few at a time;
 *   <li>OPENING, while it learns where to start at each origin, and covers widen;
 *   <li>IN_FORCE, until it is closed or, being one-time, has had everything.
 * </ul>
 */
final class Subscription {
  private static final Logger LOGGER = LoggerFactory.getLogger(Subscription.class);
  private static final Duration MAX_DEADLINE_WAIT = Duration.ofSeconds(10);

  private enum State {
    GATHERING,
    COMPILING,
    OPENING,
    IN_FORCE,
    CLOSED
  }

  final Session session;
  final int number;

  private final Context context;
  final long id;
  private final Chore review;
  private final QueryRoom.Claim claim;
  private final Members members = new Members();
  private State state = State.GATHERING;
  private List<String> texts = new ArrayList<>();
  private String firstText = "";
  private int queryCount;
  private @Nullable Window ownWindow;
  private @Nullable FieldNotices fieldNotices;
  private boolean failing;

  Subscription(Session session, int number) {
    this.session = session;
    this.number = number;
    this.context = session.clients.context;
    this.id = session.clients.register(this);
    this.review = new Chore(context.loop(), this::reviewNow);
    this.claim = session.clients.queryRoom.new Claim();
  }

  Window window() {
    return ownWindow != null ? ownWindow : session.sharedWindow;
  }

  int windowNumber() {
    return ownWindow != null ? number : Session.SHARED_WINDOW;
  }

  void onRequest(Subscribe request) {
    if (state != State.GATHERING) {
      throw new IllegalArgumentException("a subscription's number used twice");
    } else if (!session.clients.reserve(request.getQueriesCount())) {
      refuse(
          "this broker has its limit of %d queries; give it more heap"
              .formatted(context.limits().queries()));
      return;
    }
    queryCount += request.getQueriesCount();
    try {
      claim.addRequest(request);
    } catch (QueryRoom.Full e) {
      refuse(e.getMessage());
      return;
    }
    texts.addAll(request.getQueriesList());
    if (request.getMore()) {
      return;
    } else if (texts.isEmpty()) {
      reject(Failures.badRequest("a subscription needs a query").build());
    } else if (request.hasTo() && request.getTo().getKind() == Bound.Kind.START) {
      reject(Failures.badRequest("a query cannot end at the start").build());
    } else if (request.getCursor().getVersion() > Protocol.CURSOR_VERSION) {
      reject(Failures.badRequest("the cursor is from a newer version of Sluice").build());
    } else {
      compile(request.toBuilder().clearQueries().build());
    }
  }

  private void compile(Subscribe request) {
    state = State.COMPILING;
    ownWindow = request.getOwnWindow() ? new Window(context) : null;
    firstText = Descriptions.shorten(texts.get(0));
    List<String> gathered = texts;
    texts = List.of();
    Resumption resumed = new Resumption(request);
    Clients clients = session.clients;
    context.offload(
        () -> new Compiled(gathered, session.principal, claim, resumed::timeRange),
        (compiled, fault) -> {
          if (fault != null && fault.getCause() instanceof QueryRoom.Full full) {
            refuse(full.getMessage());
          } else if (compiled == null) {
            onFault(fault);
          } else if (compiled.failure != null) {
            reject(compiled.failure);
          } else {
            compiled.fields.findError(
                clients.catalog,
                resumed.streams(),
                error -> {
                  error.ifPresent(this::reject);
                  if (state != State.CLOSED) {
                    accept(request, compiled, resumed);
                  }
                });
          }
        });
  }

  private void onFault(@Nullable Throwable fault) {
    LOGGER.error(
        "Could not compile {}, through a fault in Sluice. Please report it", firstText, fault);
    fail("the broker could not compile the query: " + fault);
  }

  private void accept(Subscribe request, Compiled compiled, Resumption resumed) {
    Cursor.Builder cursor = request.getCursor().toBuilder().setVersion(Protocol.CURSOR_VERSION);
    List<Part> parts = new ArrayList<>();
    compiled.groups.forEach(
        (stream, group) -> {
          StreamCursor start = resumed.of(stream).orElse(null);
          boolean fresh = start == null;
          if (start == null) {
            start = Starts.cursorFor(stream, request.getFrom(), session.clients.clock.nowNanos());
            cursor.addStreams(start);
          }
          parts.add(new Part(this, group, start, fresh, request.hasTo()));
        });
    parts.forEach(members::add);
    cursor.clearOperators();
    List<OperatorCursor> saved = resumed.of(compiled.operated);
    for (int i = 0; i < saved.size(); i++) {
      Hosted hosted = new Hosted(this, compiled.operated.get(i), request, saved.get(i));
      members.add(hosted);
      cursor.addOperators(hosted.cursor());
    }
    Accepted.Builder accepted =
        Accepted.newBuilder()
            .setSubscription(number)
            .setCursor(cursor)
            .addAllShapes(compiled.shapes.keySet())
            .addAllShapeOfQuery(compiled.shapeOfQuery);
    session.connection.send(Frame.newBuilder().setAccepted(accepted));
    session.clients.topology.edgeNotice().ifPresent(text -> notice(text, false));
    compiled.notices.forEach(text -> notice(text, false));
    fieldNotices = new FieldNotices(this, compiled.fields, review::soon);
    new Preparation(this, parts, fault -> onPrepared(request, fault)).start();
  }

  private void onPrepared(Subscribe request, @Nullable Throwable fault) {
    if (fault != null) {
      onFault(fault);
    } else if (state != State.CLOSED) {
      state = State.OPENING;
      if (request.hasTo()) {
        awaitDeadline(Starts.timeOf(request.getTo()).orElse(Long.MIN_VALUE));
      }
      members.forEach(Member::open);
      review();
    }
  }

  // Looks at the clock again now and then, since it may be set meanwhile.
  private void awaitDeadline(long wallNanos) {
    long now = context.wallNanos();
    if (wallNanos <= now) {
      members.forEach(Member::onDeadline);
      review();
    } else if (state != State.CLOSED) {
      long wait = Math.min(wallNanos - now, MAX_DEADLINE_WAIT.toNanos());
      context.loop().schedule(Duration.ofNanos(wait), () -> awaitDeadline(wallNanos));
    }
  }

  boolean isLevel() {
    return members.areLevel();
  }

  /** Something has changed that may let any member get further. */
  void review() {
    members.markAllDue();
    review.soon();
  }

  /** Something has changed that may let one member get further. */
  void review(Member member) {
    members.markDue(member);
    review.soon();
  }

  private void reviewNow() {
    if (state != State.OPENING && state != State.IN_FORCE) {
      return;
    }
    Set<Member> reviewed = members.review();
    FieldNotices notices = requireNonNull(fieldNotices);
    if (state == State.OPENING && members.areInForce()) {
      state = State.IN_FORCE;
      session.connection.send(
          Frame.newBuilder().setInForce(InForce.newBuilder().setSubscription(number)));
      // Only now have all the origins that were there before it been heard of.
      members.forEach(notices::review);
    } else if (state == State.IN_FORCE) {
      reviewed.forEach(notices::review);
    }
    UnmetPeers unmet = session.clients.unmetPeers;
    if (state == State.IN_FORCE
        && !failing
        && notices.isSettled()
        && !unmet.holdsUpAnswers()
        && members.areFinished()) {
      members.forEach(Member::reportUnanswered);
      unmet.warn(this::notice);
      notices.reportUnknownStreams();
      close();
      session.connection.send(
          Frame.newBuilder().setFinished(Finished.newBuilder().setSubscription(number)));
    }
  }

  /** Tells the subscriber something; {@code incomplete} if its answer lacks readings. */
  void notice(String text, boolean incomplete) {
    session.connection.send(
        Frame.newBuilder()
            .setNotice(
                Notice.newBuilder()
                    .setSubscription(number)
                    .setText(text)
                    .setIncomplete(incomplete)));
  }

  /** Ends the subscription through no fault of the client's. */
  void fail(String reason) {
    reject(Failure.newBuilder().setReason(reason).build());
  }

  /** Fails once the caller has returned. Meanwhile no row may be sent. */
  void failSoon(String reason) {
    failing = true;
    context.loop().execute(() -> fail(reason));
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  boolean isFailing() {
    return failing;
  }

  private void refuse(String limit) {
    if (state != State.CLOSED) {
      context.count(Counter.REFUSED_QUERIES);
      fail(limit);
    }
  }

  private void reject(Failure failure) {
    if (state != State.CLOSED) {
      close();
      session.connection.send(
          Frame.newBuilder()
              .setRejected(Rejected.newBuilder().setSubscription(number).setFailure(failure)));
    }
  }

  void close() {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      if (fieldNotices != null) {
        fieldNotices.close();
      }
      members.close();
      session.forget(number);
      claim.release();
      session.clients.unregister(this, queryCount);
    }
  }

  Status.Subscriber.Builder report() {
    return Status.Subscriber.newBuilder()
        .setId(id)
        .setClient(session.describe())
        .setQuery(firstText)
        .setQueries(queryCount)
        .setLagReadings(lagReadings());
  }

  long lagReadings() {
    return members.lag();
  }
}
