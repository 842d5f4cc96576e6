package dev.sluice.broker.routing;

import dev.sluice.proto.wire.Advert;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jgrapht.Graph;
import org.jgrapht.GraphPath;
import org.jgrapht.alg.interfaces.ShortestPathAlgorithm.SingleSourcePaths;
import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleWeightedGraph;

/**
 * The least-cost route to each broker, for one state of the network.
 *
 * <p>A link counts only if both its ends advertise it. Each adds to its cost a tiny amount that
 * depends on its ends alone, so every broker breaks ties the same way, and the routes toward an
 * origin form one tree.
 */
final class Routes {
  private static final long COST_UNIT = 1L << 20;
  private static final int TIE_BREAKERS = 1 << 10;

  private final Map<Long, Site> sites;
  private final Graph<Long, DefaultWeightedEdge> graph =
      new SimpleWeightedGraph<>(DefaultWeightedEdge.class);
  private final SingleSourcePaths<Long, DefaultWeightedEdge> paths;
  private final Map<Long, Optional<Route>> found = new HashMap<>();

  Routes(long self, Map<Long, Site> sites) {
    this.sites = sites;
    Map<List<Long>, Integer> oneSided = new HashMap<>();
    sites.keySet().forEach(graph::addVertex);
    for (Site site : sites.values()) {
      for (Advert.Neighbour neighbour : site.neighbours()) {
        long other = neighbour.getBroker();
        Integer theirCost = oneSided.remove(List.of(other, site.id()));
        if (theirCost == null) {
          oneSided.put(List.of(site.id(), other), neighbour.getCost());
        } else if (other != site.id() && !graph.containsEdge(site.id(), other)) {
          long cost = Math.max(1, Math.max(theirCost, neighbour.getCost()));
          int tieBreaker = new SplittableRandom(site.id() ^ other).nextInt(TIE_BREAKERS);
          graph.setEdgeWeight(
              graph.addEdge(site.id(), other), (double) (cost * COST_UNIT + tieBreaker));
        }
      }
    }
    paths = new DijkstraShortestPath<>(graph).getPaths(self);
  }

  Optional<Route> to(long broker) {
    return found.computeIfAbsent(broker, this::find);
  }

  private Optional<Route> find(long broker) {
    GraphPath<Long, DefaultWeightedEdge> path =
        graph.containsVertex(broker) ? paths.getPath(broker) : null;
    if (path == null) {
      return Optional.empty();
    }
    List<Site> stops = path.getVertexList().stream().map(sites::get).toList();
    return Optional.of(new Route(stops, (long) path.getWeight() / COST_UNIT));
  }
}
