package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Path;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An {@link Axis} for each field that some terms bound, laid out for them and for a sample. */
final class Space {
  private final Map<Path, Axis> axes = new HashMap<>();
  private final Evaluator sample;
  private final int sampleSize;

  // One box is usually asked about several times running.
  private @Nullable Footprint latest;

  Space(List<Term> terms, Batch readings) {
    sample = new Evaluator(readings);
    sampleSize = readings.size();
    Map<Path, List<Side>> sides = new LinkedHashMap<>();
    for (Term term : terms) {
      Box box = term.box();
      for (int i = 0; i < box.size(); i++) {
        sides.computeIfAbsent(box.path(i), path -> new ArrayList<>()).add(box.side(i));
      }
    }
    sides.forEach((path, list) -> axes.put(path, newAxis(path, list)));
  }

  private Axis newAxis(Path path, List<Side> sides) {
    return new Axis(path, axes.size(), sides, sample.column(path));
  }

  Evaluator sample() {
    return sample;
  }

  int sampleSize() {
    return sampleSize;
  }

  /** Gives a term its footprint, and the space an axis for each field that is new to it. */
  void place(Disjunct disjunct) {
    Box box = disjunct.term().box();
    for (int i = 0; i < box.size(); i++) {
      if (!axes.containsKey(box.path(i))) {
        axes.put(box.path(i), newAxis(box.path(i), List.of(box.side(i))));
        latest = null;
      }
    }
    disjunct.footprint = footprint(box);
  }

  /** Returns any box's footprint. Asking about a field that no term bounds leaves no trace. */
  @SuppressWarnings("ReferenceEquality")
  Footprint footprint(Box box) {
    if (latest == null || latest.box != box) {
      Axis[] along = new Axis[box.size()];
      for (int i = 0; i < along.length; i++) {
        Axis axis = axes.get(box.path(i));
        along[i] = axis != null ? axis : Axis.unknown(box.path(i));
      }
      latest = new Footprint(box, along);
    }
    return latest;
  }
}
