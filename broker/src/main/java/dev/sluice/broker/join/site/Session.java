package dev.sluice.broker.join.site;

import dev.sluice.broker.join.site.Selector.Reply;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One side of one join at one of this broker's origins. It answers its questions on the loop. */
final class Session {
  private static final Logger LOGGER = LoggerFactory.getLogger(Session.class);

  /** The most readings in one page. */
  private static final int MAX_PAGE_ROWS = 1 << 14;

  final long owner;
  final Relay relay;
  final Log log;
  final JoinLimits limits;
  final Strand strand;
  final Ranges indexed = new Ranges();
  private final Sessions sessions;
  private final long id;
  private final long firstFloor;

  /** The open calls, each with the indexing that it may be waiting for. */
  private final Map<Call, Optional<Indexing>> calls = new LinkedHashMap<>();

  private @Nullable Selector selector;
  private JoinAnswer.@Nullable Lost lost;
  private long lastUsedNanos;

  Session(Sessions sessions, long id, long owner, Relay relay) {
    this.sessions = sessions;
    this.id = id;
    this.owner = owner;
    this.relay = relay;
    this.log = sessions.services.log();
    this.limits = sessions.limits;
    this.firstFloor = log.floor(relay.origin().id());
    this.strand = new Strand(sessions.services.context(), this::onFailure);
  }

  void serve(Call call, JoinAsk ask) {
    calls.put(call, Optional.empty());
    call.onAbandoned(() -> release(call));
    Selector ready = selector;
    if (ask.hasOpen()) {
      strand.submit(
          () -> new Selector(ask.getOpen(), sessions.memory, limits), made -> onOpened(call, made));
    } else if (ready == null) {
      answer(call, JoinAnswer.newBuilder().setForgotten(true), List.of());
    } else {
      serve(call, ask, ready);
    }
  }

  private void onOpened(Call call, Selector made) {
    selector = selector == null ? made : selector;
    answer(call, JoinAnswer.newBuilder().setHead(relay.head()), List.of());
  }

  private void serve(Call call, JoinAsk ask, Selector ready) {
    List<Batch> batches = call.question().batches();
    switch (ask.getKindCase()) {
      case SURVEY -> survey(call, ask, ready);
      case PULL -> pull(call, ask, ready);
      case VECTOR ->
          whenIndexed(
              call,
              ready,
              Range.of(ask.getVector().getRange()),
              () -> ready.vector(ask.getVector()));
      case SELECT ->
          whenIndexed(
              call,
              ready,
              Range.of(ask.getSelect().getRange()),
              () -> ready.select(ask.getSelect(), batches));
      default -> {
        release(call);
        call.refuse(sessions.describe("is too old for this join"));
      }
    }
  }

  private void survey(Call call, JoinAsk ask, Selector ready) {
    JoinAsk.Survey survey = ask.getSurvey();
    Range range = new Range(survey.getFrom(), survey.hasTo() ? survey.getTo() : Reader.ENDLESS);
    BiConsumer<Range, Selector.Indexed> describe =
        (covered, added) ->
            strand.submit(
                () -> {
                  ready.outbox.onReceived(ask.getReceived());
                  long before = ready.outbox.queued();
                  JoinAnswer.Builder answer =
                      ready.survey(covered, added.bytes(), survey.getShipBytes());
                  long count = Math.min(answer.getQueued() - before, MAX_PAGE_ROWS);
                  // Into an empty queue, the readings go along and save a round trip.
                  return Map.entry(
                      answer,
                      ready.outbox.read(before, before == ask.getReceived() ? (int) count : 0));
                },
                result -> fetch(call, result.getKey(), result.getValue(), ready));
    if (range.isEmpty()) {
      describe.accept(range, Selector.Indexed.NONE);
    } else {
      calls.put(call, Optional.of(new Indexing(this, ready, range, limits.stepRows(), describe)));
    }
  }

  private void pull(Call call, JoinAsk ask, Selector ready) {
    JoinAsk.Pull pull = ask.getPull();
    strand.submit(
        () -> ready.outbox.read(pull.getOffset(), Math.min(pull.getCount(), MAX_PAGE_ROWS)),
        entries -> fetch(call, JoinAnswer.newBuilder(), entries, ready));
  }

  private void fetch(Call call, JoinAnswer.Builder answer, Outbox.Entries entries, Selector ready) {
    BiConsumer<JoinAnswer.Page.Builder, List<Batch>> done =
        (page, batches) ->
            answer(call, page.getCount() == 0 ? answer : answer.setPage(page), batches);
    new Fetching(this, entries, ready.shipped, done).proceed();
  }

  /** A session that replaces a forgotten one is asked about ranges that it never surveyed. */
  private void whenIndexed(Call call, Selector ready, Range range, Strand.Work<Reply> work) {
    Range hole = indexed.firstHole(range);
    if (hole.isEmpty()) {
      strand.submit(work, reply -> answer(call, reply.answer(), reply.batches()));
    } else {
      Indexing indexing =
          new Indexing(
              this,
              ready,
              hole,
              Long.MAX_VALUE,
              (covered, added) -> whenIndexed(call, ready, range, work));
      calls.put(call, Optional.of(indexing));
    }
  }

  void onLost(Range range, String reason) {
    Range all = lost == null ? range : range.span(Range.of(lost.getRange()));
    lost = JoinAnswer.Lost.newBuilder().setRange(all.toWire()).setReason(reason).build();
  }

  private void answer(Call call, JoinAnswer.Builder answer, List<Batch> batches) {
    release(call);
    answer.setOutworn(isOutworn());
    Sessions.answer(call, lost == null ? answer : answer.setLost(lost), batches);
  }

  private void release(Call call) {
    lastUsedNanos = sessions.services.context().loop().nanos();
    calls.getOrDefault(call, Optional.empty()).ifPresent(Indexing::stop);
    calls.remove(call);
  }

  /** Answers each survey that is waiting for a reading. An owner who still wants one asks again. */
  void returnPolls() {
    List.copyOf(calls.values()).forEach(each -> each.ifPresent(Indexing::stopWaiting));
  }

  /** Returns whether most of the positions that it has indexed have since left the log. */
  boolean isOutworn() {
    Range span = indexed.span();
    long floor = log.floor(relay.origin().id());
    long expired = floor - Math.max(span.from(), firstFloor);
    return !span.isEmpty() && expired > 0 && expired > span.to() - floor;
  }

  boolean hasIdledFor(Duration time) {
    return calls.isEmpty() && sessions.services.context().since(lastUsedNanos).compareTo(time) >= 0;
  }

  private void onFailure(Throwable failure) {
    LOGGER.warn("A join failed here. Check the disk, and else please report it", failure);
    String reason = sessions.describe("cannot do its part of the join: " + failure.getMessage());
    calls.keySet().forEach(call -> call.refuse(reason));
    close();
  }

  void close() {
    sessions.remove(id);
    for (Call call : List.copyOf(calls.keySet())) {
      release(call);
      Sessions.answer(call, JoinAnswer.newBuilder().setForgotten(true), List.of());
    }
    strand.close(selector == null ? () -> {} : selector::close);
  }
}
