package dev.sluice.predicate.index;

import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads rows of a batch as points on an index's axes. Finds each axis's column once a batch. */
final class Points {
  private static final byte TEXT = Kind.TEXT.code();

  private @Nullable Evaluator batch;
  private @Nullable Coordinates coordinates;
  private long version;

  // By place; null where that is vacant.
  private @Nullable Axis[] axes = {};
  private @Nullable Column[] columns = {};

  private double[] points = {};

  // By place, then by entry of the column's dictionary: the complement of the bits of that text's
  // coordinate, or 0 until it is needed. Good while the codes have this version.
  private long[] @Nullable [] byText = {};
  private long textsVersion;

  /** Returns the point of one row. The array is good until the next call. */
  double[] read(Coordinates of, Evaluator from, int row) {
    prepare(of, from, 1);
    fill(of.texts(), row, 0);
    return points;
  }

  /** Returns the points of some rows, end to end. The array is good until the next call. */
  double[] read(Coordinates of, Evaluator from, int fromRow, int toRow) {
    prepare(of, from, toRow - fromRow);
    if (textsVersion != of.texts().version()) {
      textsVersion = of.texts().version();
      Arrays.fill(byText, null);
    }
    for (int at = Coordinates.ZERO; at < (toRow - fromRow) * axes.length; at += axes.length) {
      points[at] = 0;
    }
    for (int place = Coordinates.ZERO + 1; place < axes.length; place++) {
      Axis axis = axes[place];
      if (axis != null) {
        fill(axis, place, of.texts(), fromRow, toRow);
      }
    }
    return points;
  }

  /** Fills one place of some rows, looking each distinct text up once. */
  private void fill(Axis axis, int place, TextCodes texts, int fromRow, int toRow) {
    Column column = Objects.requireNonNull(columns[place]);
    int width = axes.length;
    if (!axis.isOfText() || column.objects().length > column.size()) {
      for (int row = fromRow, at = place; row < toRow; row++, at += width) {
        points[at] = axis.coordinate(column, row, texts);
      }
      return;
    }
    long[] known = byText[place];
    if (known == null) {
      known = new long[column.objects().length];
      byText[place] = known;
    }
    byte[] kinds = column.kinds();
    long[] words = column.words();
    for (int row = fromRow, at = place; row < toRow; row++, at += width) {
      if (kinds[row] != TEXT) {
        points[at] = Double.NaN;
        continue;
      }
      int entry = (int) words[row];
      if (known[entry] == 0) {
        known[entry] = ~Double.doubleToRawLongBits(axis.coordinate(column, row, texts));
      }
      points[at] = Double.longBitsToDouble(~known[entry]);
    }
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
    byText = new long[of.width()][];
    for (int place = Coordinates.ZERO + 1; place < of.width(); place++) {
      Axis axis = of.axis(place);
      axes[place] = axis;
      columns[place] = axis == null ? null : from.column(axis.path());
    }
  }
}
