package dev.sluice.predicate.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.predicate.index.Region.Turn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Walks all of an index, checks its invariants, and counts what it is made of. */
final class Census {
  int tiles;
  int entries;
  int binEntries;
  int cells;
  int nodes;
  int depth;
  int setAside;
  int splitsByLot;

  private final SubscriptionIndex index;

  private record Root(Group group, double key) {}

  private record Entry(int bin, long bounds, long tile) {}

  Census(SubscriptionIndex index, Collection<Integer> ids) {
    this.index = index;
    TileStore store = index.store();
    Map<Root, List<Long>> byRoot = new HashMap<>();
    Map<Group, Integer> sizes = new HashMap<>();
    for (int id : ids) {
      for (long tile : store.tiles(id)) {
        Group group = store.group(tile);
        Root root = new Root(group, store.key(tile, group.shape()));
        byRoot.computeIfAbsent(root, unused -> new ArrayList<>()).add(tile);
        sizes.merge(group, 1, Integer::sum);
        tiles++;
      }
    }
    byRoot.forEach((root, held) -> walk(root.group, root.group.tree(root.key), Region.ALL, held));
    assertThat(index.forest().nodes().size()).as("nodes in use").isEqualTo(nodes);
    for (int number = 0; number < index.groups().limit(); number++) {
      Group group = index.groups().find(number);
      if (group != null) {
        assertThat(sizes.get(group)).as("tiles of a group").isEqualTo(group.size());
      }
    }
  }

  /** Checks that a tree holds just these tiles, each wherever its splits send it. */
  private void walk(Group group, int tree, Region region, List<Long> held) {
    assertThat(tree == Forest.EMPTY).as("a tree is empty").isEqualTo(held.isEmpty());
    depth = Math.max(depth, region.depth());
    if (tree > 0) {
      nodes++;
      Split split = index.forest().nodes().split(tree);
      if (split.dimension() == Split.NO_DIMENSION) {
        splitsByLot++;
      } else {
        assertThat(split.at())
            .isStrictlyBetween(region.start(split.dimension()), region.end(split.dimension()));
      }
      for (Turn turn : Turn.values()) {
        List<Long> sent =
            held.stream().filter(tile -> split.sends(index.store(), tile, region, turn)).toList();
        setAside += turn == Turn.ASIDE && split.dimension() != Split.NO_DIMENSION ? sent.size() : 0;
        walk(group, index.forest().nodes().child(tree, turn), region.child(split, turn), sent);
      }
    } else if (tree < 0) {
      long[] found = Cell.tiles(index.forest().cell(tree), group.lanes());
      Set<Long> distinct = new HashSet<>();
      for (long tile : found) {
        distinct.add(tile);
      }
      assertThat(found.length).isEqualTo(held.size()).isLessThanOrEqualTo(Cell.MAX_SIZE);
      assertThat(distinct.equals(new HashSet<>(held))).as("a cell has its own tiles").isTrue();
      checkBins(index.forest().cell(tree), group.lanes(), found);
      cells++;
      entries += found.length;
    }
  }

  /** Checks that a cell's runs lie in order, and hold each copy of its tiles and nothing else. */
  private void checkBins(long[] cell, Lanes lanes, long[] held) {
    Set<Entry> expected = new HashSet<>();
    for (long tile : held) {
      long[] copies = Grid.copies(cell, lanes, index.store(), tile);
      for (int copy = 0; copy < copies.length; copy += 2) {
        expected.add(new Entry((int) copies[copy], copies[copy + 1], tile));
      }
    }
    binEntries += expected.size();
    int bins = Grid.bins(cell, lanes);
    int entry = Grid.words(lanes) + bins;
    boolean sound = true;
    for (int bin = 0; bin < bins; bin++) {
      long run = cell[Grid.words(lanes) + bin];
      sound &= Bins.start(run) >= entry && Bins.end(run) - Bins.start(run) <= Cell.MAX_BIN_SIZE;
      for (entry = Bins.start(run); entry < Bins.end(run); entry++) {
        sound &= expected.remove(new Entry(bin, Cell.bounds(cell, entry), Cell.tile(cell, entry)));
      }
    }
    assertThat(sound && expected.isEmpty()).as("each bin has its own entries").isTrue();
  }

  /** Returns the mean number of cells that hold a tile. */
  double copiesPerTile() {
    return (double) entries / tiles;
  }

  /** Returns the mean number of bins that hold a tile. */
  double binsPerTile() {
    return (double) binEntries / tiles;
  }
}
