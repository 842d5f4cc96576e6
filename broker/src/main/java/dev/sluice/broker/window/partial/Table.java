package dev.sluice.broker.window.partial;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Groups by pane and key, in any number.
 *
 * <p>They are hashed in memory. When its {@link Room} is full, a table writes them out as a sorted
 * run, and starts again. Since partials merge, adding never reads the disk, and reading sums what
 * the runs hold. Panes that are done with may be shelved, as a run that stays in memory for as long
 * as there is room. A table must not be changed while a cursor or a lookup is in use.
 */
public final class Table {
  private static final int MAX_RUNS = 48;
  private static final int RUNS_MERGED = 32;
  private static final int PANE_OVERHEAD_BYTES = 192;

  /** Fewer groups cost the collector little, and would make poor pages. */
  private static final int MIN_GROUPS_SHELVED = 2048;

  private final Tables owner;
  private final Layout layout;
  private final Group probe = Group.probe(0);
  private final NavigableMap<Long, Map<Group, Group>> panes = new TreeMap<>();
  private final List<Run> runs = new ArrayList<>();
  private Ranges panesInRuns = Ranges.EMPTY;
  private long bytes;
  private long bytesReported;

  // Readings mostly lie in the pane of the one before.
  private @Nullable Map<Group, Group> recent;
  private long recentPane;

  Table(Tables owner) {
    this.owner = owner;
    this.layout = owner.layout;
  }

  /** Returns the group in memory that a probe stands for, making it if need be. */
  Group find(Group wanted) {
    Map<Group, Group> groups = pane(wanted.pane());
    Group group = groups.get(wanted);
    if (group == null) {
      group = wanted.with(layout.emptyPartials());
      groups.put(group, group);
      bytes += group.weight();
    }
    return group;
  }

  private Map<Group, Group> pane(long pane) {
    if (recent == null || recentPane != pane) {
      recentPane = pane;
      recent = panes.get(pane);
      if (recent == null) {
        recent = new HashMap<>();
        panes.put(pane, recent);
        bytes += PANE_OVERHEAD_BYTES;
        owner.filled.add(this);
      }
    }
    return recent;
  }

  /** Notes that groups from {@link #find} have grown, and makes room. They may then be gone. */
  void settle(long grownBytes) throws IOException {
    bytes += grownBytes;
    report();
    if (bytes > 0 && owner.room.evicts(bytes)) {
      panesInRuns = panes();
      if (!panes.isEmpty()) {
        append(newRun(false), new InMemory(panes.values().iterator()));
      }
      for (Run run : runs) {
        run.moveTo(owner.room.scratch);
      }
      clearMemory();
    }
    while (runs.size() > MAX_RUNS) {
      runs.sort(Comparator.comparingLong(Run::bytes));
      List<Run> smallest = List.copyOf(runs.subList(0, RUNS_MERGED));
      append(
          newRun(smallest.stream().allMatch(Run::isHeld)),
          new Merge(layout, smallest.stream().<Cursor>map(Run::reader).toList()));
      runs.removeAll(smallest);
      bytes -= smallest.stream().mapToLong(Run::heldBytes).sum();
      smallest.forEach(Run::close);
      report();
    }
  }

  /**
   * Encodes the groups of some panes that are unlikely to change. They then take about a tenth of
   * the memory, in few objects, and finding one costs the decoding of its page.
   */
  public void shelve(Ranges quiet) throws IOException {
    NavigableMap<Long, Map<Group, Group>> shelved = new TreeMap<>();
    for (int range = 0; range < quiet.size(); range++) {
      shelved.putAll(panes.subMap(quiet.from(range), quiet.to(range)));
    }
    if (countGroups(shelved) < MIN_GROUPS_SHELVED) {
      return;
    }
    Run earlier =
        runs.stream()
            .filter(run -> run.isHeld() && run.lastPane() < shelved.firstKey())
            .findFirst()
            .orElse(null);
    append(earlier != null ? earlier : newRun(true), new InMemory(shelved.values().iterator()));
    panesInRuns = panesInRuns.plus(Ranges.around(shelved.keySet())).rough();
    shelved.forEach(
        (pane, groups) -> {
          panes.remove(pane);
          bytes -= PANE_OVERHEAD_BYTES + groups.keySet().stream().mapToLong(Group::weight).sum();
        });
    recent = null;
    settle(0);
  }

  private Run newRun(boolean held) throws IOException {
    Run run = new Run(layout);
    runs.add(run);
    if (!held) {
      run.moveTo(owner.room.scratch);
    }
    return run;
  }

  private void append(Run run, Cursor groups) throws IOException {
    bytes -= run.heldBytes();
    run.fill(groups);
    bytes += run.heldBytes();
  }

  private void report() {
    owner.room.resize(bytesReported, bytes);
    bytesReported = bytes;
  }

  /**
   * Adds the groups of panes that last {@code paneMillis} to each wanted span that holds them. A
   * pane must not straddle a span's edge.
   */
  public void add(List<Group> groups, long paneMillis, Grid spans, Ranges wanted)
      throws IOException {
    for (Group group : groups) {
      long startMillis = group.pane() * paneMillis;
      long grown = 0;
      for (long span = spans.firstAt(startMillis); span <= spans.lastAt(startMillis); span++) {
        if (wanted.contains(span)) {
          grown += find(probe.aim(span, group)).merge(group);
        }
      }
      settle(grown);
    }
  }

  /** Takes over all that another table of the same strand holds, and leaves it empty. */
  public void absorb(Table other) throws IOException {
    if (other.isEmpty()) {
      return;
    }
    owner.filled.add(this);
    bytes += other.bytes;
    other.panes.forEach((pane, theirs) -> panes.merge(pane, theirs, this::merged));
    recent = null;
    runs.addAll(other.runs);
    panesInRuns = panesInRuns.plus(other.panesInRuns).rough();
    other.runs.clear();
    other.clear();
    settle(0);
  }

  private Map<Group, Group> merged(Map<Group, Group> one, Map<Group, Group> other) {
    if (one.size() < other.size()) {
      return merged(other, one);
    }
    for (Group group : other.keySet()) {
      Group same = one.putIfAbsent(group, group);
      if (same != null) {
        bytes += same.merge(group) - group.weight();
      }
    }
    bytes -= PANE_OVERHEAD_BYTES;
    return one;
  }

  /** Forgets the panes before one. */
  public void dropBefore(long pane) throws IOException {
    Table kept = owner.newTable();
    Cursor cursor = scan(pane, Ranges.NONE);
    for (Group group = cursor.peek(); group != null; cursor.advance(), group = cursor.peek()) {
      kept.settle(kept.find(group).merge(group));
    }
    clear();
    absorb(kept);
  }

  /** Frees all that it holds. It may be filled again. */
  public void clear() {
    clearMemory();
    runs.forEach(Run::close);
    runs.clear();
    panesInRuns = Ranges.EMPTY;
    owner.filled.remove(this);
  }

  private void clearMemory() {
    panes.clear();
    recent = null;
    bytes = 0;
    report();
  }

  public boolean isEmpty() {
    return panes.isEmpty() && runs.isEmpty();
  }

  public long diskBytes() {
    return runs.stream().mapToLong(Run::diskBytes).sum();
  }

  /** Returns a {@link Ranges#rough} set of the panes that hold groups. */
  public Ranges panes() {
    return panesInRuns.plus(Ranges.around(panes.keySet())).rough();
  }

  /** Returns the first pane from one on that may hold a group, or {@link Ranges#NONE}. */
  public long firstPaneSince(long pane) {
    Long inMemory = panes.ceilingKey(pane);
    return Math.min(inMemory == null ? Ranges.NONE : inMemory, panesInRuns.ceiling(pane));
  }

  /** Returns how many groups in memory lie in the panes from one on. */
  public long groupsSince(long pane) {
    return countGroups(panes.tailMap(pane));
  }

  private static long countGroups(Map<Long, Map<Group, Group>> some) {
    return some.values().stream().mapToLong(Map::size).sum();
  }

  /** Returns a cursor over the panes from {@code from} up to {@code to}. */
  public Cursor scan(long from, long to) throws IOException {
    Cursor inMemory = new InMemory(panes.subMap(from, to).values().iterator());
    if (panesInRuns.ceiling(from) >= to) {
      return inMemory;
    }
    List<Cursor> cursors = new ArrayList<>(List.of(inMemory));
    for (Run run : runs) {
      cursors.add(run.read(from, to));
    }
    return new Merge(layout, cursors);
  }

  /** Starts a series of look-ups. */
  public Lookup lookup() {
    return new Lookup();
  }

  /** Finds groups in rising order, reading no page twice. */
  public final class Lookup {
    private final List<Run.Reader> readers = runs.stream().map(Run::reader).toList();

    private Lookup() {}

    /** Returns the table's group that equals this one, or null. */
    public @Nullable Group get(Group wanted) throws IOException {
      Group sum = panes.getOrDefault(wanted.pane(), Map.of()).get(wanted);
      if (panesInRuns.contains(wanted.pane())) {
        for (Run.Reader reader : readers) {
          reader.seek(wanted);
          Group found = reader.peek();
          if (found != null && found.equals(wanted)) {
            sum = sum == null ? found : layout.sum(sum, found);
          }
        }
      }
      return sum;
    }
  }

  /** Sorts each pane as it comes to it. */
  private static final class InMemory implements Cursor {
    private final Iterator<Map<Group, Group>> panes;
    private Group[] sorted = {};
    private int next;

    InMemory(Iterator<Map<Group, Group>> panes) {
      this.panes = panes;
    }

    @Override
    public @Nullable Group peek() {
      if (next == sorted.length && panes.hasNext()) {
        sorted = panes.next().keySet().toArray(new Group[0]);
        Arrays.sort(sorted);
        next = 0;
      }
      return next < sorted.length ? sorted[next] : null;
    }

    @Override
    public void advance() {
      next++;
    }
  }
}
