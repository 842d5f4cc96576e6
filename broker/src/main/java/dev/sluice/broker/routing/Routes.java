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
import org.jgrapht.graph.SimpleDirectedWeightedGraph;

/**
 * The least-cost route to each broker, for one state of the network.
 *
 * <p>A link counts only if both its ends advertise it. Each adds to its cost a tiny amount that
 * depends on its ends alone, so every broker breaks ties the same way, and the routes toward an
 * origin form one tree.
 *
 * <p>A route may end at an edge, but never passes through one. A link to an edge counts on its
 * backbone end's word alone, so an edge cannot make a loop by telling its neighbours different
 * things.
 */
final class Routes {
  private static final long COST_UNIT = 1L << 20;
  private static final int TIE_BREAKERS = 1 << 10;

  private final Map<Long, Site> sites;
  private final Graph<Long, DefaultWeightedEdge> graph =
      new SimpleDirectedWeightedGraph<>(DefaultWeightedEdge.class);
  private final SingleSourcePaths<Long, DefaultWeightedEdge> paths;
  private final Map<Long, Optional<Route>> found = new HashMap<>();

  Routes(long self, Map<Long, Site> sites) {
    this.sites = sites;
    sites.keySet().forEach(graph::addVertex);
    Map<List<Long>, Integer> oneSided = new HashMap<>();
    for (Site site : sites.values()) {
      if (!site.isEdge() || site.id() == self) {
        site.neighbours().forEach(neighbour -> add(self, site, neighbour, oneSided));
      }
    }
    paths = new DijkstraShortestPath<>(graph).getPaths(self);
  }

  private void add(
      long self, Site site, Advert.Neighbour neighbour, Map<List<Long>, Integer> oneSided) {
    Site other = sites.get(neighbour.getBroker());
    if (other == null || other == site || other.isEdge() != neighbour.getEdge()) {
      return;
    }
    Integer theirCost = oneSided.remove(List.of(other.id(), site.id()));
    if (other.isEdge() && other.id() != self) {
      connect(site, other, neighbour.getCost());
    } else if (theirCost == null) {
      oneSided.put(List.of(site.id(), other.id()), neighbour.getCost());
    } else {
      int cost = Math.max(theirCost, neighbour.getCost());
      connect(site, other, cost);
      connect(other, site, cost);
    }
  }

  private void connect(Site from, Site to, int cost) {
    DefaultWeightedEdge arc = graph.addEdge(from.id(), to.id());
    if (arc != null) {
      int tieBreaker = new SplittableRandom(from.id() ^ to.id()).nextInt(TIE_BREAKERS);
      graph.setEdgeWeight(arc, (double) (Math.max(1, cost) * COST_UNIT + tieBreaker));
    }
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
