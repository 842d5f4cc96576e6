package dev.sluice.predicate.matching;

import static java.util.Objects.requireNonNull;

import dev.sluice.predicate.box.Box;
import dev.sluice.predicate.rtree.RTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * An R-tree for each set of fields that some terms bound.
 *
 * <p>In one tree over all fields, most boxes would fill most dimensions, and every node would
 * overlap every other. Apart, each tree has just the dimensions that tell its boxes apart, and a
 * word of bits rules most trees out: a box cannot hold another that leaves one of its fields free.
 *
 * <p>Terms with a residual have trees of their own, which come last: bounds say little about them,
 * and a search that ends elsewhere is spared their tests.
 */
final class Index implements Search {
  private static final int NEIGHBOURS = 8;
  private static final int KINDRED_GROUPS = 4;
  private static final int SHARED_FIELD_WEIGHT = 64;

  private record Key(List<Axis> axes, boolean residual) {
    static Key of(Disjunct disjunct) {
      return new Key(
          List.of(requireNonNull(disjunct.footprint).axes), disjunct.term().residual() != null);
    }
  }

  /** The terms that bound one set of fields, either all with a residual or all without. */
  static final class Group {
    final Axis[] axes;
    final RTree<Disjunct> tree;
    private final long signature;

    /** The bits of the fields that no term here lets be absent. */
    private long required;

    Group(Footprint first) {
      axes = first.axes;
      tree = new RTree<>(axes.length);
      signature = first.signature;
      required = signature;
    }

    /** Returns a footprint's bounds in this group's dimensions, or those of its lowest corner. */
    private int[] project(Footprint footprint, boolean corner) {
      int[] bounds = new int[2 * axes.length];
      for (int i = 0; i < axes.length; i++) {
        int side = footprint.sideAlong(axes[i], i);
        bounds[2 * i] = side < 0 ? 0 : footprint.low(side);
        bounds[2 * i + 1] = corner ? bounds[2 * i] : side < 0 ? Axis.END : footprint.high(side);
      }
      return bounds;
    }
  }

  private final Space space;
  private final List<Group> groups = new ArrayList<>();
  private final Map<Key, Group> groupsByKey = new HashMap<>();

  Index(Space space) {
    this.space = space;
  }

  List<Group> groups() {
    return groups;
  }

  void add(Disjunct disjunct) {
    Footprint footprint = requireNonNull(disjunct.footprint);
    Key key = Key.of(disjunct);
    Group group = groupsByKey.get(key);
    if (group == null) {
      group = new Group(footprint);
      groups.add(key.residual ? groups.size() : 0, group);
      groupsByKey.put(key, group);
    }
    for (int i = 0; i < footprint.axes.length; i++) {
      if (footprint.low(i) == 0) {
        group.required &= ~footprint.axes[i].bit();
      }
    }
    disjunct.node = group.tree.add(footprint.bounds, disjunct);
  }

  void remove(Disjunct disjunct) {
    Key key = Key.of(disjunct);
    Group group = requireNonNull(groupsByKey.get(key));
    group.tree.remove(requireNonNull(disjunct.node));
    if (group.tree.size() == 0) {
      groups.remove(group);
      groupsByKey.remove(key);
    }
  }

  @Override
  public boolean anyContaining(Box box, Predicate<Disjunct> test) {
    return anyHolding(space.footprint(box), false, test);
  }

  @Override
  public boolean anyAtCorner(Box box, Predicate<Disjunct> test) {
    return anyHolding(space.footprint(box), true, test);
  }

  private boolean anyHolding(Footprint footprint, boolean corner, Predicate<Disjunct> test) {
    for (Group group : groups) {
      if (((corner ? group.required : group.signature) & ~footprint.signature) == 0
          && group.tree.anyContaining(group.project(footprint, corner), test)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean anyOverlapping(Box box, Predicate<Disjunct> test) {
    Footprint footprint = space.footprint(box);
    return groups.stream()
        .anyMatch(group -> group.tree.anyOverlapping(group.project(footprint, false), test));
  }

  @Override
  public boolean anyInside(Box box, Predicate<Disjunct> test) {
    Footprint footprint = space.footprint(box);
    for (Group group : groups) {
      if ((footprint.signature & ~group.signature) == 0
          && group.tree.anyInside(group.project(footprint, false), test)) {
        return true;
      }
    }
    return false;
  }

  /**
   * A span keeps only the fields that both boxes bound, so terms on other fields are offered only
   * when there are too few on the same.
   */
  @Override
  public Collection<Disjunct> near(Box box) {
    Footprint footprint = space.footprint(box);
    List<Disjunct> near = new ArrayList<>(2 * NEIGHBOURS);
    for (boolean residual : new boolean[] {false, true}) {
      Group own = groupsByKey.get(new Key(List.of(footprint.axes), residual));
      if (own != null) {
        near.addAll(own.tree.nearest(footprint.bounds, NEIGHBOURS));
      }
    }
    if (near.size() >= 2) {
      return near;
    }
    near.clear();
    for (Group group : kindred(footprint)) {
      near.addAll(group.tree.nearest(group.project(footprint, false), NEIGHBOURS));
    }
    return near;
  }

  /** Returns the few groups that share the most fields with a box, and have the fewest others. */
  private List<Group> kindred(Footprint footprint) {
    record Kin(Group group, int kinship) {}
    List<Kin> best = new ArrayList<>(KINDRED_GROUPS + 1);
    for (Group group : groups) {
      int kinship = -group.axes.length;
      for (int i = 0; i < group.axes.length; i++) {
        kinship += footprint.sideAlong(group.axes[i], i) < 0 ? 0 : SHARED_FIELD_WEIGHT;
      }
      int place = best.size();
      while (place > 0 && best.get(place - 1).kinship < kinship) {
        place--;
      }
      if (place < KINDRED_GROUPS) {
        best.add(place, new Kin(group, kinship));
        if (best.size() > KINDRED_GROUPS) {
          best.remove(KINDRED_GROUPS);
        }
      }
    }
    return best.stream().map(Kin::group).toList();
  }
}
