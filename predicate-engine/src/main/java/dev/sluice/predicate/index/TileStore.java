package dev.sluice.predicate.index;

import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.index.Axis.Scale;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The exact bounds of every tile, in one {@code long[]} for each subscription:
 *
 * <pre>
 * ( ordinal and group | low and high, for each dimension | key, if the group has one ) ...
 * </pre>
 *
 * <p>A stored tile is named by one long: its subscription's id, its offset in that array, and
 * whether it has a rest. A search can thus report a match without coming here at all.
 */
final class TileStore {
  private final Groups groups;
  private final TextCodes texts;
  private final Slots<long[]> records = new Slots<>();

  // By id, for the subscriptions that have any; then by the tile's ordinal.
  private final Int2ObjectOpenHashMap<@Nullable Term[]> rests = new Int2ObjectOpenHashMap<>(1);

  TileStore(Groups groups, TextCodes texts) {
    this.groups = groups;
    this.texts = texts;
  }

  /** Returns the id of a tile's subscription. */
  static int id(long tile) {
    return (int) (tile >>> Integer.SIZE);
  }

  /** Returns 1 if a tile has a rest, and else 0. */
  static int restBit(long tile) {
    return (int) tile & 1;
  }

  private static int offset(long tile) {
    return (int) tile >>> 1;
  }

  /** Stores a subscription's tiles, opening groups for them as needed, and returns its id. */
  int add(List<Tile> tiles) {
    int length = 0;
    boolean anyRest = false;
    for (Tile tile : tiles) {
      length += words(tile.spans().size(), tile.key() != null);
      anyRest |= tile.rest() != null;
    }
    long[] record = new long[length];
    int at = 0;
    long ordinal = 0;
    for (Tile tile : tiles) {
      record[at++] = ordinal++ << Integer.SIZE | groups.open(tile.shape());
      for (Span span : tile.spans()) {
        double low = acquireLow(span);
        record[at++] = Double.doubleToRawLongBits(low);
        record[at++] = Double.doubleToRawLongBits(span.isPoint() ? low : span.high());
      }
      if (tile.key() != null) {
        record[at++] = Double.doubleToRawLongBits(acquireLow(tile.key()));
      }
    }
    int id = records.add(record);
    if (anyRest) {
      rests.put(id, tiles.stream().map(Tile::rest).toArray(Term[]::new));
    }
    return id;
  }

  private double acquireLow(Span span) {
    return span.text() == null ? span.low() : texts.acquire(span.text());
  }

  /** Forgets a subscription whose tiles have left their groups, and closes those left empty. */
  void remove(int id) {
    List<Group> left = new ArrayList<>();
    for (long tile : tiles(id)) {
      left.add(group(tile));
      Shape shape = group(tile).shape();
      if (shape.key() != null && shape.key().scale() == Scale.TEXT) {
        texts.release(key(tile, shape));
      }
      for (int d = 0; d < shape.dimensions().size(); d++) {
        if (shape.dimensions().get(d).scale() == Scale.TEXT) {
          texts.release(low(tile, d));
        }
      }
    }
    left.forEach(groups::closeIfEmpty);
    records.remove(id);
    rests.remove(id);
  }

  /**
   * Returns the tiles of a subscription.
   *
   * @throws IllegalArgumentException if none has this id
   */
  long[] tiles(int id) {
    long[] record = records.require(id);
    @Nullable Term[] restOf = rests.get(id);
    LongArrayList tiles = new LongArrayList(2);
    for (int at = 0; at < record.length; ) {
      int restBit = restOf != null && restOf[tiles.size()] != null ? 1 : 0;
      tiles.add((long) id << Integer.SIZE | (long) at << 1 | restBit);
      Shape shape = groups.get((int) record[at]).shape();
      at += words(shape.dimensions().size(), shape.key() != null);
    }
    return tiles.toLongArray();
  }

  /** Returns the number of subscriptions. */
  int size() {
    return records.size();
  }

  /** Returns a bound on the ids in use. */
  int idLimit() {
    return records.limit();
  }

  Group group(long tile) {
    return groups.get((int) word(tile, 0));
  }

  double low(long tile, int dimension) {
    return Double.longBitsToDouble(word(tile, 1 + 2 * dimension));
  }

  double high(long tile, int dimension) {
    return Double.longBitsToDouble(word(tile, 2 + 2 * dimension));
  }

  /** Returns the key of a tile of this shape, or 0 if the shape has none. */
  double key(long tile, Shape shape) {
    return shape.key() == null ? 0 : low(tile, shape.dimensions().size());
  }

  /** Returns the rest of a tile that has one. */
  Term rest(long tile) {
    return Objects.requireNonNull(rests.get(id(tile))[(int) (word(tile, 0) >>> Integer.SIZE)]);
  }

  /** Returns whether a tile's dimensions hold a reading, whose coordinates start at base. */
  boolean holds(long tile, int[] axes, double[] point, int base) {
    for (int d = 0; d < axes.length; d++) {
      double coordinate = point[base + axes[d]];
      if (!(coordinate >= low(tile, d) && coordinate <= high(tile, d))) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether a tile holds all of a region. */
  boolean fills(long tile, Region region) {
    for (int d = group(tile).dimensions() - 1; d >= 0; d--) {
      if (low(tile, d) > region.start(d) || Math.nextUp(high(tile, d)) < region.end(d)) {
        return false;
      }
    }
    return true;
  }

  private long word(long tile, int index) {
    return records.get(id(tile))[offset(tile) + index];
  }

  private static int words(int dimensions, boolean keyed) {
    return 1 + 2 * dimensions + (keyed ? 1 : 0);
  }
}
