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

  /** Returns the point of one row. The array is good until the next call. */
  double[] read(Coordinates of, Evaluator from, int row) {
    prepare(of, from, 1);
    fill(of.texts(), row, 0);
    return points;
  }

  /** Returns the points of some rows, end to end. The array is good until the next call. */
  double[] read(Coordinates of, Evaluator from, int fromRow, int toRow) {
    prepare(of, from, toRow - fromRow);
    for (int row = fromRow; row < toRow; row++) {
      fill(of.texts(), row, (row - fromRow) * axes.length);
    }
    return points;
  }

  @SuppressWarnings("ReferenceEquality")
  private void prepare(Coordinates of, Evaluator from, int rows) {
    if (from != batch || of != coordinates || of.version() != version) {
      bind(of, from);
    }
    if (points.length < axes.length * rows) {
      points = new double[axes.length * rows];
    }
  }

  private void fill(TextCodes texts, int row, int base) {
    points[base + Coordinates.ZERO] = 0;
    for (int place = Coordinates.ZERO + 1; place < axes.length; place++) {
      Axis axis = axes[place];
      if (axis != null) {
        points[base + place] = axis.coordinate(Objects.requireNonNull(columns[place]), row, texts);
      }
    }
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
