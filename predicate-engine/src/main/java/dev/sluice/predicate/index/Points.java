package dev.sluice.predicate.index;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.readings.Column;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads rows of a batch as points on an index's axes. Finds each axis's column once a batch. */
final class Points {
  private @Nullable Evaluator batch;
  private @Nullable Coordinates coordinates;
  private long version;

  // By place; null where that is vacant.
  private @Nullable Axis[] axes = {};
  private @Nullable Column[] columns = {};

  private double[] points = {};

  /** Returns the points of some rows, end to end. The array is good until the next call. */
  @SuppressWarnings("ReferenceEquality")
  double[] read(Coordinates of, Evaluator from, int fromRow, int toRow) {
    if (from != batch || of != coordinates || of.version() != version) {
      bind(of, from);
    }
    int width = of.width();
    if (points.length < width * (toRow - fromRow)) {
      points = new double[width * (toRow - fromRow)];
    }
    for (int row = fromRow, base = 0; row < toRow; row++, base += width) {
      points[base + Coordinates.ZERO] = 0;
      for (int place = Coordinates.ZERO + 1; place < width; place++) {
        Axis axis = axes[place];
        if (axis != null) {
          Column column = Objects.requireNonNull(columns[place]);
          points[base + place] = axis.coordinate(column, row, of.texts());
        }
      }
    }
    return points;
  }

  private void bind(Coordinates of, Evaluator from) {
    batch = from;
    coordinates = of;
    version = of.version();
    axes = new Axis[of.width()];
    columns = new Column[of.width()];
    for (int place = Coordinates.ZERO + 1; place < of.width(); place++) {
      Axis axis = of.axis(place);
      axes[place] = axis;
      columns[place] = axis == null ? null : from.column(axis.path());
    }
  }
}
