package dev.sluice.broker.dedup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.sluice.broker.access.Digests;
import dev.sluice.predicate.query.Dedup;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;

/**
 * A DEDUP query, taken apart.
 *
 * @param selected what a row needs
 * @param echoed what a verdict needs
 */
record Recipe(
    String stream, String sql, Expr where, Dedup dedup, FieldSet selected, FieldSet echoed) {
  private static final int DIGEST_BYTES = 16;

  /** Throws IllegalArgumentException if the query has no DEDUP. */
  static Recipe of(Query query) {
    if (!(query.operation().orElse(null) instanceof Dedup dedup)) {
      throw new IllegalArgumentException("the query has no DEDUP");
    }
    FieldSet selected =
        query.outputs().stream()
            .map(output -> output.expr() == null ? FieldSet.ALL : FieldSet.of(output.expr()))
            .reduce(FieldSet.NONE, FieldSet::union);
    FieldSet echoed =
        dedup.reads().stream().map(FieldSet::of).reduce(FieldSet.NONE, FieldSet::union);
    return new Recipe(query.stream(), query.sql(), query.where(), dedup, selected, echoed);
  }

  /** Returns the name by which brokers know a query's text. */
  static ByteString digest(String sql) {
    byte[] whole = Digests.sha256().digest(sql.getBytes(UTF_8));
    return ByteString.copyFrom(whole, 0, DIGEST_BYTES);
  }
}
