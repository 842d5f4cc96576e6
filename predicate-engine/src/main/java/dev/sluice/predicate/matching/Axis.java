package dev.sluice.predicate.matching;

import dev.sluice.predicate.box.Cut;
import dev.sluice.predicate.box.Domain;
import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.query.Path;
import dev.sluice.predicate.scalar.Order;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.DoubleStream;

/**
 * Gives one field's values integer coordinates, for R-trees and for measuring boxes.
 *
 * <p>Fields come in any unit, with infinite ends, and as text. So a value's coordinate is its rank
 * among landmarks: the ends of the sides at hand, and any sampled readings. That makes every field
 * the same size, and spends its length where the predicates and the readings are. Each domain has a
 * stretch of its own, whose outer eighths are for what lies beyond the landmarks.
 *
 * <p>Coordinates never reverse the order of values, but may tie. So bounds made of them round
 * outward, and what they find needs an exact test.
 */
final class Axis {
  /** The length of one domain's stretch. */
  static final int STRETCH = 1 << 26;

  /** The coordinate above every value. The lowest, 0, is that of an absent one. */
  static final int END = Domain.values().length * STRETCH;

  private static final double TAIL = 0.125;
  private static final int MAX_MEASURED_INTERVALS = 16;

  private final Path path;
  private final int id;
  private final double[] numbers;
  private final double[] times;
  private final String[] texts;
  private final double valueShare;

  /** Takes landmarks from some sides and a column. Ids tell the axes of one space apart. */
  Axis(Path path, int id, List<Side> sides, Column sample) {
    this.path = path;
    this.id = id;
    Landmarks landmarks = new Landmarks();
    Set<Cut> values = new HashSet<>();
    for (Side side : sides) {
      landmarks.add(side.low());
      landmarks.add(side.high());
      for (int i = 0, count = side.isDiscrete() ? side.size() : 0; i < count; i++) {
        values.add(side.interval(i).low());
      }
    }
    for (int row = 0; row < sample.size(); row++) {
      landmarks.add(sample, row);
    }
    numbers = distinct(landmarks.numbers);
    times = distinct(landmarks.times);
    texts = landmarks.texts.toArray(new String[0]);
    Arrays.sort(texts, Order::compareText);
    valueShare = 1.0 / (1 + Math.max(values.size(), numbers.length + times.length + texts.length));
  }

  /** Returns an axis that belongs to no space, and has no landmarks. */
  static Axis unknown(Path path) {
    return new Axis(path, -1, List.of(), Column.absent(0));
  }

  private static final class Landmarks {
    private final DoubleStream.Builder numbers = DoubleStream.builder();
    private final DoubleStream.Builder times = DoubleStream.builder();
    private final Set<String> texts = new HashSet<>();

    void add(Cut cut) {
      if (cut.isUnbounded()) {
        return;
      } else if (cut.value() instanceof String text) {
        texts.add(text);
      } else {
        (cut.domain() == Domain.TIME ? times : numbers).add(cut.nearest());
      }
    }

    void add(Column column, int row) {
      switch (Domain.of(column, row)) {
        case NUMBER -> numbers.add(nearest(column, row));
        case TIME -> times.add(nearest(column, row));
        case TEXT -> texts.add(text(column, row));
        default -> {}
      }
    }
  }

  private static double[] distinct(DoubleStream.Builder builder) {
    double[] sorted = builder.build().toArray();
    Arrays.sort(sorted);
    int count = 0;
    for (double value : sorted) {
      if (count == 0 || sorted[count - 1] < value) {
        sorted[count++] = value;
      }
    }
    return Arrays.copyOf(sorted, count);
  }

  private static double nearest(Column column, int row) {
    long word = column.words()[row];
    return column.kind(row) == Kind.DOUBLE ? Double.longBitsToDouble(word) : (double) word;
  }

  private static String text(Column column, int row) {
    return (String) column.objects()[(int) column.words()[row]];
  }

  Path path() {
    return path;
  }

  int id() {
    return id;
  }

  /** Returns the axis's bit in a signature, which it may share with others. */
  long bit() {
    return 1L << id;
  }

  int coordinate(Cut cut) {
    Domain domain = cut.domain();
    if (cut.isUnbounded() && domain != Domain.TEXT) {
      return at(domain, domain.isOrdered() && cut.isAbove() ? 1 : 0);
    } else if (domain == Domain.TEXT) {
      return at(domain, cut.value() instanceof String text ? position(text) : 1);
    }
    return at(domain, position(domain == Domain.TIME ? times : numbers, cut.nearest()));
  }

  /** Returns an array that holds, at each of some rows, the coordinate of its cell. */
  int[] coordinates(Column column, int[] rows, int count) {
    int[] coordinates = new int[column.size()];
    // No text has the coordinate 0, which marks the strings that have not been looked up yet.
    int[] byString = new int[column.objects().length];
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      Domain domain = Domain.of(column, row);
      coordinates[row] =
          switch (domain) {
            case NUMBER -> at(domain, position(numbers, nearest(column, row)));
            case TIME -> at(domain, position(times, nearest(column, row)));
            case TEXT -> {
              int entry = (int) column.words()[row];
              if (byString[entry] == 0) {
                byString[entry] = at(domain, position(text(column, row)));
              }
              yield byString[entry];
            }
            default -> at(domain, 0);
          };
    }
    return coordinates;
  }

  @SuppressWarnings("EnumOrdinal")
  private static int at(Domain domain, double position) {
    return domain.ordinal() * STRETCH + (int) (position * (STRETCH - 1));
  }

  private double position(String text) {
    if (text.isEmpty()) {
      return 0;
    }
    int found = Arrays.binarySearch(texts, text, Order::compareText);
    return inner((found >= 0 ? found + 1 : -found - 0.5) / (texts.length + 1));
  }

  /** Interpolates, so that values between two landmarks or beyond them all still differ. */
  private static double position(double[] landmarks, double value) {
    if (landmarks.length == 0) {
      return 0.5;
    }
    int last = landmarks.length - 1;
    int below = 0;
    for (int length = landmarks.length; length > 1; length -= length >>> 1) {
      int middle = below + (length >>> 1);
      below = landmarks[middle] <= value ? middle : below;
    }
    // Differences are of halves, which cannot overflow.
    double offset = value / 2 - landmarks[below] / 2;
    if (value >= landmarks[0] && below < last) {
      double width = Math.max(landmarks[below + 1] / 2 - landmarks[below] / 2, Double.MIN_VALUE);
      return inner((below + offset / width) / last);
    }
    double unit =
        last == 0 ? 1 : Math.max(landmarks[last] / 2 - landmarks[0] / 2, Double.MIN_VALUE);
    double toEnd = TAIL / (1 + Math.abs(offset) / unit);
    return value < landmarks[0] ? toEnd : 1 - toEnd;
  }

  private static double inner(double rank) {
    return TAIL + rank * (1 - 2 * TAIL);
  }

  /** Estimates the share of readings that lie between two coordinates. */
  static double shareBetween(int low, int high) {
    return (high - low + 1.0) / STRETCH;
  }

  /** Estimates the share of readings that a side holds. */
  double share(Side side, boolean discrete, int low, int high) {
    if (discrete) {
      return Math.min(1, side.size() * valueShare);
    } else if (side.size() == 1 || side.size() > MAX_MEASURED_INTERVALS) {
      return Math.min(1, shareBetween(low, high));
    }
    double share = 0;
    for (int i = 0; i < side.size(); i++) {
      share +=
          shareBetween(coordinate(side.interval(i).low()), coordinate(side.interval(i).high()));
    }
    return Math.min(1, share);
  }
}
