package dev.sluice.broker.client;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.sluice.broker.access.Principal;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's queries, parsed and sorted by stream. Made off the loop, since it may be long.
 */
final class Compiled {
  private static final int MAX_NOTICES = 100;

  /** Past this many queries, a part widens covers by a summary of them, made once. */
  private static final int MAX_UNSUMMARISED_QUERIES = 256;

  /** One query: its index in the subscription, its condition, and what it needs. */
  record Item(int index, Expr where, Demand demand, Projection projection) {}

  /** A query that has an operator. The fingerprint tells it from any other. */
  record Operated(int index, Query query, long fingerprint) {}

  /** One stream's other queries. */
  record Group(List<Item> items, FieldSet fields, List<Demand> summary, Whereabouts whereabouts) {}

  final Map<String, Group> groups = new LinkedHashMap<>();
  final List<Operated> operated = new ArrayList<>();
  final Map<Shape, Integer> shapes = new LinkedHashMap<>();
  final List<Integer> shapeOfQuery = new ArrayList<>();
  final FieldCheck fields = new FieldCheck();
  final Set<String> notices = new LinkedHashSet<>();

  /** Why a query is bad, if one is. Nothing else is then complete. */
  @Nullable Failure failure;

  /**
   * Compiles queries.
   *
   * @param timeRange what the subscription adds to the condition of each query on a stream
   * @param covers makes the cover for a summary; null if no origin can be behind a link
   * @throws QueryRoom.Full if the claim cannot grow to hold them
   */
  Compiled(
      List<String> texts,
      Principal client,
      QueryRoom.Claim claim,
      Function<String, Expr> timeRange,
      @Nullable Supplier<Cover> covers) {
    Map<List<Query.Output>, Projection> known = new LinkedHashMap<>();
    Map<String, List<Item>> items = new LinkedHashMap<>();
    for (int i = 0; i < texts.size(); i++) {
      try {
        Query parsed = claim.parse(texts.get(i));
        Optional<Failure.Builder> denial = Failures.denial(client, parsed);
        if (denial.isPresent()) {
          failure = denial.get().setQuery(i + 1).build();
          return;
        }
        fields.add(parsed, texts.get(i));
        if (parsed.operation().isPresent()) {
          claim.addOperator();
          operated.add(new Operated(i, parsed, Hashing.xxh3_64().hashCharsToLong(parsed.sql())));
          addShape(Outlet.shapeOf(parsed));
        } else {
          Query query = parsed.and(timeRange.apply(parsed.stream()));
          Demand demand = Demand.of(query);
          claim.addBoxes(demand);
          Projection projection = known.get(query.outputs());
          if (projection == null) {
            claim.addOutputs(query.outputs().size());
            projection = new Projection(query.outputs());
            known.put(query.outputs(), projection);
          }
          if (!items.containsKey(query.stream())) {
            claim.addStream();
          }
          addShape(projection.shape);
          items
              .computeIfAbsent(query.stream(), stream -> new ArrayList<>())
              .add(new Item(i, query.where(), demand, projection));
        }
        for (String notice : parsed.notices()) {
          if (notices.size() < MAX_NOTICES) {
            notices.add(texts.size() == 1 ? notice : "query " + (i + 1) + ": " + notice);
          }
        }
      } catch (QueryException e) {
        failure = Failures.of(e).setQuery(i + 1).build();
        return;
      }
    }
    items.forEach((stream, list) -> groups.put(stream, group(list, covers)));
  }

  private void addShape(Shape shape) {
    shapeOfQuery.add(shapes.computeIfAbsent(shape, unknown -> shapes.size()));
  }

  private static Group group(List<Item> items, @Nullable Supplier<Cover> covers) {
    List<Demand> demands = items.stream().map(Item::demand).toList();
    FieldSet fields = FieldSet.NONE.union(demands.stream().map(Demand::fields).toList());
    Whereabouts whereabouts = Whereabouts.ofAny(items.stream().map(Item::where).toList());
    if (covers == null || demands.size() <= MAX_UNSUMMARISED_QUERIES) {
      return new Group(items, fields, demands, whereabouts);
    }
    Cover cover = covers.get();
    cover.widen(demands);
    return new Group(items, fields, List.of(cover.demand()), whereabouts);
  }
}
