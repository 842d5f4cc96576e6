/**
 * Finds which of a million changing subscriptions a reading satisfies.
 *
 * <p>That job is bound by cache misses, and an R-tree pays one for each node that overlaps another.
 * This index, like an R+-tree, cuts space into disjoint cells and copies a rectangle into each cell
 * that it touches, so that a reading walks one path.
 *
 * <ol>
 *   <li><b>Tiles.</b> Every value is given a coordinate, a double, on an {@code Axis}. The {@code
 *       Tiler} breaks each term into closed rectangles on up to five axes. What those cannot say
 *       exactly (a residual, a sixth field, absence, a bound beyond 2^53) is the tile's rest, which
 *       is tested only of readings inside. Plain boxes have none, and keep no objects.
 *   <li><b>Groups.</b> Tiles on the same axes form a {@code Group}. If they test a field for
 *       equality, it hashes on that, and has a tree for each value.
 *   <li><b>Trees.</b> A node cuts one dimension where the tiles themselves suggest, so no range
 *       need be known. A tile that straddles the cut is copied to both sides, unless it is far
 *       wider than its neighbours or too many straddle; then it goes to a third child, which every
 *       reading visits. That bounds the copies. For thresholds such as {@code temp > 90} it makes
 *       the tree a sorted list in chunks, of which a reading visits only the prefix that matches.
 *   <li><b>Cells.</b> A leaf is one array of up to 4,096 tiles, so the trees are small and stay in
 *       cache. An even {@code Grid} divides it into {@code Bins}, of which a reading scans one: a
 *       few adjacent cache lines. One subtraction tests all the rounded bounds of an entry. Only a
 *       tie needs the exact ones, in the {@code TileStore}. A cell whose tiles crowd into one bin
 *       is cut, so the trees take up whatever skew the grids cannot. The cells of a small index
 *       have a {@code Sieve} in place of many bins.
 *   <li><b>Search.</b> All groups' trees are descended side by side, for several readings if there
 *       are several, and their bins fetched side by side, so that the misses overlap.
 * </ol>
 *
 * <p>A reading costs a look at each group, a descent in those that might hold it, and its matches.
 * A change touches only the cells of its own tiles, which split, merge and refit as they go; apart
 * from the doubling of tables, nothing larger is ever rebuilt. Nothing depends on a clock, on
 * chance or on the order of a hash table.
 */
@NullMarked
package dev.sluice.predicate.index;

import org.jspecify.annotations.NullMarked;
