package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.eval.Evaluator;
import java.util.List;

/**
 * Finds the subscriptions that a reading satisfies without looking at the others. It can be changed
 * between any two matches. The package's description has the design. One thread.
 */
public final class SubscriptionIndex implements Subscriptions {
  private final Coordinates coordinates = new Coordinates();
  private final Groups groups = new Groups(coordinates);
  private final TileStore store = new TileStore(groups, coordinates.texts());
  private final Forest forest = new Forest(store);

  // How many subscriptions have several tiles, and so might be found twice for one reading.
  private int manyTiled;

  /** Makes an empty index. */
  public SubscriptionIndex() {}

  @Override
  public int add(List<Term> terms) {
    int id = store.add(Tiler.tiles(terms));
    long[] tiles = store.tiles(id);
    for (long tile : tiles) {
      store.group(tile).add(tile, store, forest);
    }
    manyTiled += tiles.length > 1 ? 1 : 0;
    return id;
  }

  @Override
  public void remove(int id) {
    long[] tiles = store.tiles(id);
    for (long tile : tiles) {
      store.group(tile).remove(tile, store, forest);
    }
    manyTiled -= tiles.length > 1 ? 1 : 0;
    store.remove(id);
  }

  @Override
  public int size() {
    return store.size();
  }

  @Override
  public void match(Evaluator batch, int fromRow, int toRow, Matches out) {
    out.begin(fromRow, toRow);
    int row = fromRow;
    while (row < toRow && !out.isFull()) {
      row = out.search().matchBlock(this, batch, row, toRow, out);
    }
  }

  @Override
  public void match(Evaluator batch, int row, Matches out) {
    out.begin(row, row + 1);
    out.search().matchRow(this, batch, row, out);
  }

  boolean mayRepeat() {
    return manyTiled > 0;
  }

  Coordinates coordinates() {
    return coordinates;
  }

  Groups groups() {
    return groups;
  }

  TileStore store() {
    return store;
  }

  Forest forest() {
    return forest;
  }
}
