package dev.sluice.broker.client;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.sluice.broker.access.Principal;
import dev.sluice.predicate.box.Terms;
import dev.sluice.predicate.cover.Demand;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;
import dev.sluice.predicate.query.QueryException;
import dev.sluice.predicate.query.QueryParser;
import dev.sluice.proto.wire.Failure;
import dev.sluice.proto.wire.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's queries, parsed and sorted by stream. Made off the loop, since it may be long.
 * Filters that have one {@link Query.Form} share all the work and memory but their conditions'.
 */
final class Compiled {
  private static final int MAX_NOTICES = 100;

  /** One query: its index in the subscription, its condition, and what it needs. */
  record Item(int index, Expr where, Demand demand, Projection projection) {}

  /** A query that has an operator. The fingerprint tells it from any other. */
  record Operated(int index, Query query, long fingerprint) {}

  /** One stream's other queries. */
  record Group(List<Item> items, FieldSet fields, List<Demand> demands, Whereabouts whereabouts) {}

  /** A group while it grows. Its field sets are the distinct ones, each mapped to itself. */
  private static final class Draft {
    final Expr timeRange;
    final List<Item> items = new ArrayList<>();
    final List<Expr> conditions = new ArrayList<>();
    final List<Demand> demands = new ArrayList<>();
    final Map<FieldSet, FieldSet> fieldSets = new LinkedHashMap<>();

    Draft(Expr timeRange) {
      this.timeRange = timeRange;
    }
  }

  /** What the filters of one form share. */
  private record Plan(Draft draft, FieldSet fields, Projection projection, Integer shape) {}

  final Map<String, Group> groups = new LinkedHashMap<>();
  final List<Operated> operated = new ArrayList<>();
  final Map<Shape, Integer> shapes = new LinkedHashMap<>();
  final List<Integer> shapeOfQuery = new ArrayList<>();
  final FieldCheck fields;
  final Set<String> notices = new LinkedHashSet<>();

  /** Why a query is bad, if one is. Nothing else is then complete. */
  @Nullable Failure failure;

  private final QueryRoom.Claim claim;
  private final Function<String, Expr> timeRange;
  private final Map<String, Draft> drafts = new LinkedHashMap<>();
  private final Map<Query.Form, Plan> plans = new HashMap<>();
  private final Map<List<Query.Output>, Projection> projections = new HashMap<>();

  /**
   * Compiles queries.
   *
   * @param timeRange what the subscription adds to the condition of each query on a stream
   * @throws QueryRoom.Full if the claim cannot grow to hold them
   */
  Compiled(
      List<String> texts,
      Principal client,
      QueryRoom.Claim claim,
      Function<String, Expr> timeRange) {
    this.claim = claim;
    this.timeRange = timeRange;
    this.fields = new FieldCheck(texts.size());
    QueryParser parser = new QueryParser();
    for (int i = 0; i < texts.size() && failure == null; i++) {
      try {
        Query query = claim.parse(parser, texts.get(i));
        add(i, query, texts.get(i), client);
        addNotices(query, texts.size() == 1 ? -1 : i);
      } catch (QueryException e) {
        failure = Failures.of(e).setQuery(i + 1).build();
      }
    }
    if (failure == null) {
      drafts.forEach((stream, draft) -> groups.put(stream, group(draft)));
    }
  }

  private void add(int index, Query query, String text, Principal client) {
    Plan plan = plans.get(query.form());
    if (plan == null) {
      Optional<Failure.Builder> denial = Failures.denial(client, query);
      if (denial.isPresent()) {
        failure = denial.get().setQuery(index + 1).build();
        return;
      }
      fields.add(index, query, text);
      if (query.operation().isPresent()) {
        claim.addOperator();
        operated.add(new Operated(index, query, Hashing.xxh3_64().hashCharsToLong(query.sql())));
        shapeOfQuery.add(numberOf(Outlet.shapeOf(query)));
        return;
      }
      plan = plan(query);
      plans.put(query.form(), plan);
    }
    Expr range = plan.draft.timeRange;
    Expr where =
        range instanceof Expr.Literal ? query.where() : Expr.and(List.of(query.where(), range));
    Demand demand = new Demand(Terms.of(where), plan.fields);
    claim.addBoxes(demand);
    shapeOfQuery.add(plan.shape);
    plan.draft.conditions.add(where);
    plan.draft.demands.add(demand);
    plan.draft.items.add(new Item(index, where, demand, plan.projection));
  }

  private Plan plan(Query query) {
    Projection projection = projections.get(query.outputs());
    if (projection == null) {
      claim.addOutputs(query.outputs().size());
      projection = new Projection(query.outputs());
      projections.put(query.outputs(), projection);
    }
    Draft draft = drafts.get(query.stream());
    if (draft == null) {
      claim.addStream();
      draft = new Draft(timeRange.apply(query.stream()));
      drafts.put(query.stream(), draft);
    }
    FieldSet read = query.and(draft.timeRange).fields();
    return new Plan(
        draft,
        draft.fieldSets.computeIfAbsent(read, same -> same),
        projection,
        numberOf(projection.shape));
  }

  /** Adds a query's notices, under its number unless the index is negative. */
  private void addNotices(Query query, int index) {
    for (int i = 0; i < query.notices().size() && notices.size() < MAX_NOTICES; i++) {
      notices.add((index < 0 ? "" : "query " + (index + 1) + ": ") + query.notices().get(i));
    }
  }

  private Integer numberOf(Shape shape) {
    return shapes.computeIfAbsent(shape, unknown -> shapes.size());
  }

  private static Group group(Draft draft) {
    FieldSet fields = FieldSet.NONE.union(draft.fieldSets.keySet());
    Whereabouts whereabouts = Whereabouts.ofAny(draft.conditions);
    return new Group(draft.items, fields, draft.demands, whereabouts);
  }
}
