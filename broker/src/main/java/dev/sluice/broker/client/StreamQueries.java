package dev.sluice.broker.client;

import dev.sluice.predicate.index.SubscriptionIndex;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every open query on one stream, from all connections, in one index. */
final class StreamQueries {
  final Set<Part> parts = new LinkedHashSet<>();
  final SubscriptionIndex index = new SubscriptionIndex();

  private @Nullable OpenQuery[] byId = new OpenQuery[1];

  OpenQuery add(Part part, int number, Compiled.Item item) {
    int id = index.add(item.demand().terms());
    if (id >= byId.length) {
      byId = Arrays.copyOf(byId, 2 * id);
    }
    OpenQuery query = new OpenQuery(part, number, id, item.projection(), item);
    byId[id] = query;
    return query;
  }

  void remove(OpenQuery query) {
    index.remove(query.indexId());
    byId[query.indexId()] = null;
  }

  OpenQuery get(int indexId) {
    return Objects.requireNonNull(byId[indexId]);
  }
}
