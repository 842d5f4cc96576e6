package dev.sluice.broker.dedup;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.operator.Services;
import dev.sluice.broker.routing.Call;
import dev.sluice.broker.sharing.Reader;
import dev.sluice.broker.sharing.Relay;
import dev.sluice.broker.sharing.Scan;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.proto.wire.Routed;
import dev.sluice.proto.wire.Sift;
import dev.sluice.proto.wire.Sifted;
import dev.sluice.readings.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Answers one question for a page. If the sieve is behind the page, as after a restart, it is first
 * shown the readings in between. Used on the loop.
 */
final class PageMaker implements Scan.Sink {
  private static final int FULL_ROWS = 8192;
  private static final int PAGES_PER_WINDOW = 8;

  /** A page with nothing in it is sent this often, so that a cursor keeps ahead of retention. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);

  private final Context context;
  private final Log log;
  private final Relay relay;
  private final Sieve sieve;
  private final Call call;
  private final Sift question;
  private final Consumer<Boolean> onOver;
  private final long to;
  private final long[] chosen;
  private final long askedNanos;
  private final Scan scan;

  private final Sifted.Builder page = Sifted.newBuilder();
  private final List<Batch> rows = new ArrayList<>();
  private final List<Batch> echoes = new ArrayList<>();
  private int count;
  private long weight;
  private boolean sifting;
  private boolean over;

  /** Starts on a question. {@code onOver} hears whether its end was reached. */
  PageMaker(Services services, Relay relay, Sieve sieve, Call call, Consumer<Boolean> onOver) {
    this.context = services.context();
    this.log = services.log();
    this.relay = relay;
    this.sieve = sieve;
    this.call = call;
    this.question = call.question().routed().getSift();
    this.onOver = onOver;
    this.to = question.hasTo() ? question.getTo() : Reader.ENDLESS;
    this.chosen = Rows.fromRuns(question.getChosen());
    this.askedNanos = context.loop().nanos();
    long from = question.getFrom();
    FieldSet fields = rowFields().union(sieve.recipe.echoed());
    this.scan =
        Scan.open(
            relay,
            needsVerdicts() ? Math.min(from, sieve.position()) : from,
            to,
            sieve.recipe.where(),
            fields,
            this);
    call.onAbandoned(() -> stop(false));
  }

  private boolean needsVerdicts() {
    return question.getWant() == Sift.Want.KEPT || question.getWant() == Sift.Want.KEPT_AND_ECHOES;
  }

  private FieldSet rowFields() {
    Recipe recipe = sieve.recipe;
    return switch (question.getWant()) {
      case KEPT, CHOSEN -> recipe.selected();
      case KEPT_AND_ECHOES -> recipe.selected().union(recipe.echoed());
      case ECHOES, UNRECOGNIZED -> FieldSet.NONE;
    };
  }

  @Override
  public boolean isReady() {
    return !sifting && !over;
  }

  @Override
  public void onReadings(Batch readings, long upTo) {
    if (needsVerdicts()) {
      sifting = true;
      sieve.sift(readings, upTo, floor(), dropped -> onSifted(readings, dropped, upTo));
    } else if (question.getWant() == Sift.Want.CHOSEN) {
      add(Rows.at(readings, chosen), Batch.EMPTY, upTo);
    } else {
      add(Batch.EMPTY, readings, upTo);
    }
  }

  private void onSifted(Batch readings, BitSet dropped, long upTo) {
    sifting = false;
    int first = Rows.countBefore(readings, question.getFrom());
    boolean echoing = question.getWant() == Sift.Want.KEPT_AND_ECHOES;
    if (!over) {
      add(
          Rows.where(readings, row -> row >= first && !dropped.get(row)),
          echoing ? Rows.where(readings, row -> row >= first && dropped.get(row)) : Batch.EMPTY,
          upTo);
    }
    if (!over) {
      scan.resume();
    }
  }

  private void add(Batch moreRows, Batch moreEchoes, long upTo) {
    collect(moreRows, rowFields(), rows);
    collect(moreEchoes, sieve.recipe.echoed(), echoes);
    if (upTo > question.getFrom() && isDue(upTo)) {
      page.setLength(upTo - question.getFrom()).setBacklog(Math.max(0, relay.head() - upTo));
      page.setFloor(floor());
      call.answer(Routed.newBuilder().setSifted(page), Batch.concat(rows), Batch.concat(echoes));
      stop(upTo >= to);
    }
  }

  private long floor() {
    return log.floor(question.getOrigin());
  }

  private void collect(Batch readings, FieldSet fields, List<Batch> parts) {
    Batch part = fields.trim(fields.project(readings));
    if (part.size() > 0) {
      parts.add(part);
      count += part.size();
      weight += part.weight();
    }
  }

  private boolean isDue(long upTo) {
    return upTo >= to
        || count >= FULL_ROWS
        || weight >= context.limits().windowBytes() / PAGES_PER_WINDOW
        || (count > 0 && upTo >= relay.head())
        || page.getLossesCount() > 0
        || context.since(askedNanos).compareTo(LONGEST_SILENCE) >= 0;
  }

  @Override
  public void onLost(long from, long upTo, String reason) {
    if (upTo > question.getFrom()) {
      page.addLossesBuilder()
          .setFrom(Math.max(from, question.getFrom()))
          .setTo(upTo)
          .setReason(reason);
    }
  }

  @Override
  public void onEnded() {
    // The last readings have been taken, and answer the question.
  }

  @Override
  public void onDiverged() {
    // A broker's own log changes its lineage only when it starts.
  }

  /** Has the asker ask again, if it has waited so long. */
  void sendBackAfter(Duration wait) {
    if (context.since(askedNanos).compareTo(wait) >= 0) {
      call.answer(Routed.newBuilder().setSifted(Sifted.getDefaultInstance()));
      stop(false);
    }
  }

  /** Gives up, and tells the asker why. */
  void refuse(String reason) {
    call.refuse(reason);
    stop(false);
  }

  private void stop(boolean ended) {
    if (!over) {
      over = true;
      scan.close();
      onOver.accept(ended);
    }
  }
}
