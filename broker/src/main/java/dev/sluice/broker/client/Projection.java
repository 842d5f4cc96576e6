package dev.sluice.broker.client;

import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.wire.Shape;
import dev.sluice.readings.Batch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A SELECT list. Each expression travels in a column named by its SQL, so queries share those. */
final class Projection {
  final Map<String, Expr> columns = new LinkedHashMap<>();
  final boolean selectsAll;
  final Shape shape;

  /** The last delivery that counted this projection in. Used on the loop. */
  long countedIn;

  Projection(List<Query.Output> outputs) {
    Shape.Builder described = Shape.newBuilder();
    for (Query.Output output : outputs) {
      Shape.Output.Builder entry = described.addOutputsBuilder().setName(output.name());
      Expr expr = output.expr();
      if (expr != null) {
        entry.setColumn(expr.sql());
        columns.put(entry.getColumn(), expr);
      }
    }
    selectsAll = outputs.stream().anyMatch(output -> output.expr() == null);
    shape = described.build();
  }

  /** Returns the fields that {@code *} stands for, or none if it is not {@code selected}. */
  static Batch starOf(Batch readings, boolean selected) {
    return readings.keepFields((selected ? FieldSet.ALL : FieldSet.NONE)::wants);
  }
}
