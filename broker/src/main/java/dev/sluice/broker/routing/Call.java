package dev.sluice.broker.routing;

import dev.sluice.broker.link.Link;
import dev.sluice.proto.wire.Routed;
import dev.sluice.readings.Batch;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A question that this broker has been asked. It may be answered at any later time, once. */
public final class Call {
  /** The link on which it was last asked, if any. */
  @Nullable Link cameBy;

  IntConsumer meter = bytes -> {};

  private final Questions questions;
  private final Packet question;
  private final long askerInstance;
  private Runnable onAbandoned = () -> {};
  private boolean open = true;

  Call(Questions questions, Packet question, long askerInstance) {
    this.questions = questions;
    this.question = question;
    this.askerInstance = askerInstance;
  }

  public Packet question() {
    return question;
  }

  /** Returns whether it is neither answered nor abandoned. */
  public boolean isOpen() {
    return open;
  }

  /** Names what to do if the asker withdraws it, starts again or goes out of reach. */
  public void onAbandoned(Runnable action) {
    onAbandoned = action;
  }

  /** Names who hears, on any thread, what the answer takes on its first link. */
  public void meterBy(IntConsumer wireBytes) {
    meter = wireBytes;
  }

  /** Answers, if it is open. All of the answer must fit one frame. */
  public void answer(Routed.Builder answer, Batch... batches) {
    if (open) {
      open = false;
      questions.reply(question.routed(), answer, List.of(batches));
    }
  }

  /** Answers that it will not be served. The asker shows the reason, so it names this broker. */
  public void refuse(String reason) {
    answer(Routed.newBuilder().setRefusal(reason));
  }

  long askerInstance() {
    return askerInstance;
  }

  void abandon() {
    open = false;
    onAbandoned.run();
  }
}
