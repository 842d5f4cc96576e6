package dev.sluice.predicate.index;

import dev.sluice.predicate.index.Region.Turn;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/**
 * Grows and prunes the trees of all groups. A tree is named by an integer: {@link #EMPTY}, a node
 * if positive, a cell if negative. A change follows the tile's own paths, and rebuilds no more than
 * the cells at their ends.
 */
final class Forest {
  static final int EMPTY = 0;

  /** Sibling cells that hold no more than this between them become one. */
  private static final int MERGED_CELL = Splitter.SMALL_BIN * 3 / 4;

  private static final Turn[] TURNS = Turn.values();

  private final TileStore store;
  private final Nodes nodes = new Nodes();
  private final Slots<long[]> cells = new Slots<>();

  Forest(TileStore store) {
    this.store = store;
  }

  Nodes nodes() {
    return nodes;
  }

  /** Returns the {@link Cell} that a negative tree names. */
  long[] cell(int tree) {
    return cells.get(~tree);
  }

  /** Adds a tile to the tree over a region, and returns the tree's new name. */
  int add(Group group, int tree, Region region, long tile) {
    if (tree > 0) {
      Split split = nodes.split(tree);
      for (Turn turn : TURNS) {
        if (split.sends(store, tile, region, turn)) {
          int child = add(group, nodes.child(tree, turn), region.child(split, turn), tile);
          nodes.setChild(tree, turn, child);
        }
      }
      return tree;
    } else if (tree != EMPTY && Cell.offer(cell(tree), group.lanes(), store, tile)) {
      return tree;
    }
    long[] held = takeCell(group, tree);
    long[] tiles = Arrays.copyOf(held, held.length + 1);
    tiles[held.length] = tile;
    return build(group, tiles, region);
  }

  /** Removes a tile from the tree over a region, and returns the tree's new name. */
  int remove(Group group, int tree, Region region, long tile) {
    if (tree <= 0) {
      long[] cell = cell(tree);
      Cell.remove(cell, group.lanes(), store, tile);
      return Cell.isSparse(cell) ? build(group, takeCell(group, tree), region) : tree;
    }
    Split split = nodes.split(tree);
    // Judged first by the children just changed, since looking at the others is a cache miss.
    boolean mayMerge = true;
    for (Turn turn : TURNS) {
      if (split.sends(store, tile, region, turn)) {
        int child = remove(group, nodes.child(tree, turn), region.child(split, turn), tile);
        nodes.setChild(tree, turn, child);
        mayMerge &= child == EMPTY || (child < 0 && Cell.size(cell(child)) <= MERGED_CELL);
      }
    }
    return mayMerge && shouldMerge(tree) ? merge(group, tree, region) : tree;
  }

  private int build(Group group, long[] tiles, Region region) {
    if (tiles.length == 0) {
      return EMPTY;
    }
    Extents[] extents = new Extents[group.dimensions()];
    Arrays.setAll(extents, d -> Extents.of(store, tiles, d, region));
    Split split;
    if (tiles.length > Splitter.LARGE_CELL) {
      split = Splitter.must(extents, region, group.size());
    } else {
      Draft draft = Draft.of(group.lanes(), store, tiles, extents);
      split = Splitter.choose(extents, draft.fullest(), region, group.size());
      if (split == null) {
        return ~cells.add(Cell.of(group.lanes(), tiles, draft));
      }
    }
    boolean byLot = split.dimension() == Split.NO_DIMENSION;
    int node = nodes.add(split, byLot ? Coordinates.ZERO : group.axes()[split.dimension()]);
    for (Turn turn : TURNS) {
      long[] sent = Arrays.stream(tiles).filter(t -> split.sends(store, t, region, turn)).toArray();
      nodes.setChild(node, turn, build(group, sent, region.child(split, turn)));
    }
    return node;
  }

  private boolean shouldMerge(int node) {
    for (Turn turn : TURNS) {
      if (nodes.child(node, turn) > 0) {
        return false;
      }
    }
    int size = 0;
    for (Turn turn : TURNS) {
      int child = nodes.child(node, turn);
      size += child == EMPTY ? 0 : Cell.size(cell(child));
    }
    return size <= MERGED_CELL;
  }

  private int merge(Group group, int node, Region region) {
    LongArrayList tiles = new LongArrayList();
    for (Turn turn : TURNS) {
      for (long tile : takeCell(group, nodes.child(node, turn))) {
        if (!tiles.contains(tile)) {
          tiles.add(tile);
        }
      }
    }
    nodes.remove(node);
    return build(group, tiles.toLongArray(), region);
  }

  /** Frees a tree that is a cell or empty, and returns its tiles. */
  private long[] takeCell(Group group, int tree) {
    return tree == EMPTY ? new long[0] : Cell.tiles(cells.remove(~tree), group.lanes());
  }
}
