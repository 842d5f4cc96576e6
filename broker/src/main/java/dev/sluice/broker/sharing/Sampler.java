package dev.sluice.broker.sharing;

import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Fetches a short, unfiltered range of the stream, by which a cover's merges are weighed. */
final class Sampler extends Reader {
  private final Demand everything;
  private final Consumer<Batch> done;
  private final List<Batch> parts = new ArrayList<>();

  Sampler(Relay relay, long from, long to, FieldSet fields, Consumer<Batch> done) {
    super(relay, from, to);
    this.everything = new Demand(Terms.of(Expr.TRUE), fields);
    this.done = done;
  }

  @Override
  protected List<Demand> demands() {
    return List.of(everything);
  }

  @Override
  protected FieldSet fields() {
    return everything.fields();
  }

  @Override
  protected boolean isReady() {
    return true;
  }

  @Override
  protected void take(Slice slice, long upTo, int revision) {
    parts.add(fields().project(slice.batch()).slice(slice.rowAt(position()), slice.rowAt(upTo)));
    advanceTo(upTo);
  }

  @Override
  protected void onEnded() {
    done.accept(Batch.concat(parts));
  }

  @Override
  protected void onDiverged() {}
}
