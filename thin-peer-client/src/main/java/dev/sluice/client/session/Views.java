package dev.sluice.client.session;

import dev.sluice.proto.wire.Shape;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Column;
import dev.sluice.readings.Kind;
import dev.sluice.readings.Meta;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One delivery's rows, as each shape sees them. A view shares the delivery's columns, and is made
 * once, when first asked for, however many subscriptions have its shape. Thread-safe.
 */
final class Views {
  private record View(Shape shape, Batch batch) {}

  private final Batch fields;
  private final Batch outputs;
  private final long[] positions;
  private final Map<Shape, Batch> byShape = new ConcurrentHashMap<>(2);
  private final Map<String, Column> withNulls = new ConcurrentHashMap<>(2);

  // Neighbouring rows mostly have one shape. A race only looks a view up again.
  private @Nullable View latest;

  /** Checks the batches, which need positions if they come {@code onLane}. */
  Views(List<Batch> batches, boolean onLane) {
    Column at = batches.get(0).meta(Meta.POSITION);
    if (batches.size() != 2
        || batches.get(1).size() != batches.get(0).size()
        || (onLane && at == null)) {
      throw new ProtocolFault("a delivery without two batches of one size, with positions");
    }
    fields = batches.get(0);
    outputs = batches.get(1);
    positions = at == null ? new long[0] : at.words();
  }

  int size() {
    return fields.size();
  }

  long position(int row) {
    return positions[row];
  }

  @SuppressWarnings("ReferenceEquality") // To tell two shapes apart takes longer than the lookup.
  Batch of(Shape shape) {
    View view = latest;
    if (view == null || view.shape() != shape) {
      view = new View(shape, byShape.computeIfAbsent(shape, this::make));
      latest = view;
    }
    return view.batch();
  }

  private Batch make(Shape shape) {
    Set<String> named = new HashSet<>();
    for (Shape.Output output : shape.getOutputsList()) {
      if (output.hasColumn()) {
        named.add(output.getName());
      }
    }
    Map<String, Column> columns = new LinkedHashMap<>();
    for (Shape.Output output : shape.getOutputsList()) {
      if (output.hasColumn()) {
        columns.put(output.getName(), withNulls.computeIfAbsent(output.getColumn(), this::output));
        continue;
      }
      for (int i = 0; i < fields.width(); i++) {
        if (!named.contains(fields.name(i))) {
          columns.put(fields.name(i), fields.column(i));
        }
      }
    }
    return Batch.of(size(), List.copyOf(columns.keySet()), List.copyOf(columns.values()));
  }

  /** Returns an output's column with null for absent: a row has every field that it selects. */
  private Column output(String name) {
    Column column = outputs.column(name);
    if (column == null) {
      return Column.constant(size(), null);
    } else if ((column.kindMask() & Kind.ABSENT.bit()) == 0) {
      return column;
    }
    byte[] kinds = column.kinds().clone();
    for (int row = 0; row < size(); row++) {
      if (kinds[row] == Kind.ABSENT.code()) {
        kinds[row] = Kind.NULL.code();
      }
    }
    return Column.of(size(), kinds, column.words(), column.objects());
  }
}
