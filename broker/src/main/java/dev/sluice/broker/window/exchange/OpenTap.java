package dev.sluice.broker.window.exchange;

import dev.sluice.broker.routing.Packet;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Site;
import dev.sluice.proto.wire.PaneAsk;
import dev.sluice.proto.wire.PaneNote;
import dev.sluice.proto.wire.Routed;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The asking end of a {@link Tap}: its questions in turn, one at a time. */
final class OpenTap {
  final Site server;

  /** It gives one slice with a given end. */
  final boolean isBounded;

  private final Questions questions;
  private final long number;
  private long step;
  private Questions.@Nullable Asked asked;
  private long askedClock;

  /** The first question is to carry the opening. */
  OpenTap(Exchange exchange, Site server, boolean isBounded) {
    this.questions = exchange.questions;
    this.number = exchange.newTapNumber();
    this.server = server;
    this.isBounded = isBounded;
  }

  /** Returns whether a question waits for its answer. */
  boolean isAsked() {
    return asked != null;
  }

  /** Returns whether the question that waits is not its first. */
  boolean hasAnswered() {
    return step > 1;
  }

  /** Asks for the next page, which is due once the origin's clock reaches {@code wantedClock}. */
  void ask(PaneAsk.Builder ask, long wantedClock, Consumer<Optional<Packet>> done) {
    askedClock = wantedClock;
    if (wantedClock != Clocks.NEVER) {
      ask.setWantedClock(wantedClock);
    }
    asked =
        questions.ask(
            server,
            Routed.newBuilder().setPaneAsk(ask.setTap(number).setStep(step++)),
            List.of(),
            answer -> {
              asked = null;
              done.accept(answer);
            });
  }

  /** Brings forward the clock that the waiting question named, if this one is earlier. */
  void hurry(long wantedClock) {
    if (wantedClock < askedClock) {
      askedClock = wantedClock;
      note(PaneNote.newBuilder().setWantedClock(wantedClock));
    }
  }

  /** Gives up on any question, and has the other end let go. */
  void close() {
    if (asked != null) {
      asked.withdraw();
    }
    note(PaneNote.newBuilder().setClose(true));
  }

  private void note(PaneNote.Builder note) {
    questions.ask(server, Routed.newBuilder().setPaneNote(note.setTap(number)), answer -> {});
  }
}
