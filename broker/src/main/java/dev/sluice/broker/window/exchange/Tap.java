package dev.sluice.broker.window.exchange;

import static dev.sluice.broker.sharing.Reader.ENDLESS;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.routing.Origin;
import dev.sluice.broker.sharing.Meter;
import dev.sluice.broker.window.exchange.Cutter.Holding;
import dev.sluice.broker.window.partial.Ranges;
import dev.sluice.broker.window.partial.Tables;
import dev.sluice.proto.Protocol;
import dev.sluice.proto.wire.PaneAsk;
import dev.sluice.proto.wire.PanePage;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Serves one feed of another broker, or of this one. It goes round its {@link State}s:
 *
 * <ul>
 *   <li>GATHERING input, until a question waits and a slice is due;
 *   <li>WORKING on its strand, to cut the slice or make a page of it;
 *   <li>SENDING, between one page and the question for the next.
 * </ul>
 *
 * It closes when it is told to, when its asker is gone or silent, and after a bounded slice.
 */
final class Tap {
  /** Longer than a page takes on the slowest link. */
  private static final long MAX_SILENCE_MILLIS = 300_000;

  /**
   * A question is answered after this long, even if with nothing. That moves cursors past unwanted
   * readings before those expire, and finds out an asker whose last word was lost.
   */
  private static final long MAX_POLL_MILLIS = 1_800_000;

  /** Of groups in memory, which take a twentieth of that on the wire, or less. */
  private static final long MAX_PAGE_BYTES = 2 << 20;

  private enum State {
    GATHERING,
    WORKING,
    SENDING,
    CLOSED
  }

  /** Hands input to the cutter, on the strand. */
  interface Input {
    Holding addTo(Cutter cutter) throws IOException;
  }

  final Origin origin;
  final Panes panes;
  final Meter meter = new Meter();

  private final Exchange exchange;
  private final Context context;
  private final Exchange.TapId id;
  private final long end;
  private final long groupsHad;
  private final Strand strand;
  private final Tables tables;
  private final Cutter cutter;
  private final Chore review;
  private final Alarm alarm;
  private final Intake intake;
  private final Pacer pacer;
  private State state = State.GATHERING;
  private @Nullable Call call;
  private long steps;
  private long answeredMillis;
  private long wantedClock = Clocks.NEVER;
  private long position;
  private PanePage.@Nullable Loss loss;
  private @Nullable String refusal;
  private PanePage slice = PanePage.getDefaultInstance();

  Tap(Exchange exchange, Exchange.TapId id, Origin origin, Panes panes, PaneAsk.Opening opening) {
    this.exchange = exchange;
    this.context = exchange.context;
    this.id = id;
    this.origin = origin;
    this.panes = panes;
    this.position = opening.getFrom();
    this.end = opening.hasTo() ? opening.getTo() : ENDLESS;
    this.groupsHad = opening.getGroupsHad();
    this.strand = new Strand(context, fault -> refuse(exchange.describe(fault)));
    this.tables = new Tables(panes.layout(), exchange.room);
    this.cutter = new Cutter(panes, tables, origin.id(), position);
    this.answeredMillis = Clocks.steadyMillis(context);
    this.review = new Chore(context.loop(), this::reviewNow);
    this.alarm = new Alarm(context, review::soon);
    Receiver.Target target = new Receiver.Target(strand, tables, panes.grid(), Ranges.ALL);
    this.intake =
        origin.site() == exchange.topology.self()
            ? new LogIntake(this, exchange, origin, panes, position, end)
            : new FeedIntake(this, exchange, origin, panes, position, target);
    this.pacer = new Pacer(panes.grid(), !intake.isSliced(), Clocks.steadyMillis(context));
  }

  boolean isEndless() {
    return end == ENDLESS;
  }

  /** Takes a question, and returns whether it is the one that was next. */
  boolean onAsked(Call asked, PaneAsk ask) {
    if (ask.getStep() != steps || call != null) {
      return false;
    }
    steps++;
    call = asked;
    asked.onAbandoned(this::close);
    wantedClock = ask.hasWantedClock() ? ask.getWantedClock() : Clocks.NEVER;
    pacer.onAsked(ask.getClock(), Clocks.steadyMillis(context));
    wake();
    return true;
  }

  void hurry(long clockMillis) {
    wantedClock = Math.min(wantedClock, clockMillis);
    wake();
  }

  void wake() {
    review.soon();
  }

  int backlog() {
    return strand.backlog();
  }

  void take(Input input) {
    strand.submit(
        () -> input.addTo(cutter),
        holding -> {
          pacer.onInput(holding, Clocks.steadyMillis(context));
          intake.resume();
          wake();
        });
  }

  void onLoss(PanePage.Loss next) {
    loss = loss == null || next.getUntil() > loss.getUntil() ? next : loss;
  }

  /** The first reading that outlived a loss has this time. */
  void narrowLoss(long untilMillis) {
    if (loss != null && untilMillis < loss.getUntil()) {
      loss = loss.toBuilder().setUntil(untilMillis).build();
    }
  }

  private void reviewNow() {
    long nowMillis = Clocks.steadyMillis(context);
    if (state == State.CLOSED) {
      return;
    } else if (call == null && nowMillis - answeredMillis >= MAX_SILENCE_MILLIS) {
      close();
    } else if (call == null) {
      alarm.within(answeredMillis + MAX_SILENCE_MILLIS - nowMillis);
    } else if (refusal != null) {
      call.refuse(refusal);
      close();
    } else if (state == State.SENDING) {
      sendPage();
    } else if (state == State.GATHERING && isEndless()) {
      gather(nowMillis);
    } else if (state == State.GATHERING && intake.position() >= end) {
      cut(Ranges.NONE, Clocks.UNKNOWN);
    }
  }

  private void gather(long nowMillis) {
    long clockMillis = steps == 1 ? Clocks.UNKNOWN : intake.clockMillis();
    long waitMillis = answeredMillis + MAX_POLL_MILLIS - nowMillis;
    if (clockMillis == Clocks.UNKNOWN) {
      if (waitMillis <= 0 || (steps == 1 && intake.isServed())) {
        answer(PanePage.getDefaultInstance());
      }
      intake.want(Clocks.ANY);
    } else {
      waitMillis = Math.min(waitMillis, pacer.waitMillis(clockMillis, nowMillis));
      if (waitMillis <= 0 || clockMillis >= wantedClock || loss != null) {
        cut(pacer.firstOpen(clockMillis, nowMillis), clockMillis);
        return;
      }
      long closeMillis = pacer.nextCloseMillis();
      intake.want(Math.min(wantedClock, closeMillis > clockMillis ? closeMillis : Clocks.NEVER));
    }
    alarm.within(waitMillis);
  }

  private void cut(long firstOpen, long clockMillis) {
    state = State.WORKING;
    PanePage.Builder heading = PanePage.newBuilder();
    if (clockMillis != Clocks.UNKNOWN) {
      heading.setClock(clockMillis);
    }
    if (loss != null) {
      heading.setLoss(loss);
      loss = null;
    }
    strand.submit(
        () -> cutter.cut(firstOpen, groupsHad),
        cut -> {
          meter.tellDensity(exchange.relay(origin), heading::setStoredBytesPerThousand);
          slice = heading.setLength(cut.to() - position).build();
          position = cut.to();

          pacer.onCut(cut, Clocks.steadyMillis(context));
          sendPage();
        });
  }

  private void sendPage() {
    state = State.WORKING;
    long bytes = Math.min(MAX_PAGE_BYTES, context.limits().windowBytes() / 2);
    strand.submit(() -> cutter.page(bytes), this::onPage);
  }

  private void onPage(Cutter.Page page) {
    if (page.groups().weight() > Protocol.MAX_FRAME_BYTES / 2) {
      refuse("a group's keys and values are too large to send; select less of each reading");
      return;
    }
    state = page.more() ? State.SENDING : State.GATHERING;
    meter.addReadings(
        link(), exchange.relay(origin), page.more() ? 0 : slice.getLength(), page.groups().size());
    Batch[] batches = page.groups().size() == 0 ? new Batch[0] : new Batch[] {page.groups()};
    answer(slice.toBuilder().setMore(page.more()).build(), batches);
    if (!page.more() && !isEndless()) {
      close();
    }
  }

  private void answer(PanePage heading, Batch... groups) {
    Call answered = call;
    call = null;
    answeredMillis = Clocks.steadyMillis(context);
    alarm.within(MAX_SILENCE_MILLIS);
    if (answered != null) {
      Link link = link();
      answered.meterBy(bytes -> meter.addBytes(link, bytes));
      answered.answer(Routed.newBuilder().setPanePage(heading), groups);
    }
  }

  /** Returns the link to its asker, unless that is this broker or out of reach. */
  private @Nullable Link link() {
    return exchange.topology.linkToward(id.asker());
  }

  /** Fails the question that waits, or else the next. */
  void refuse(String reason) {
    refusal = reason;
    wake();
  }

  void close() {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      if (call != null) {
        Exchange.answerForgotten(call);
      }
      intake.close();
      strand.close(tables::clear);
      exchange.forget(id, this);
    }
  }
}
