package dev.sluice.broker.log;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** A store in memory that fails and crashes on demand, as a disk may. For one thread. */
public final class MemoryStore implements Store {
  private final NavigableMap<byte[], byte[]> visible = new TreeMap<>(Arrays::compareUnsigned);
  private final NavigableMap<byte[], byte[]> durable = new TreeMap<>(Arrays::compareUnsigned);
  private final Set<byte[]> damaged = new TreeSet<>(Arrays::compareUnsigned);
  private final List<List<Change>> unsynced = new ArrayList<>();
  private boolean writesFail;
  private boolean syncsFail;
  private boolean unavailable;
  private Runnable beforeSync = () -> {};
  private boolean dead;
  private int syncs;
  private int scans;

  /**
   * Cuts the power. Returns what a restart finds: all that was synced, and the first few of the
   * writes that were not. This store fails every call from now on.
   */
  public MemoryStore crash(RandomGenerator random) {
    MemoryStore found = copy();
    for (List<Change> changes : unsynced.subList(0, random.nextInt(unsynced.size() + 1))) {
      apply(changes, found.visible);
      apply(changes, found.durable);
    }
    dead = true;
    return found;
  }

  /** Returns a backup of what is synced. */
  public MemoryStore copy() {
    MemoryStore copy = new MemoryStore();
    copy.visible.putAll(durable);
    copy.durable.putAll(durable);
    return copy;
  }

  /** While set, writes throw and change nothing, as on a full disk. */
  public void failWrites(boolean fail) {
    writesFail = fail;
  }

  /**
   * While set, syncs throw. The writes stay readable, and a later sync or a crash may keep them.
   */
  public void failSyncs(boolean fail) {
    syncsFail = fail;
  }

  /** While set, scans fail for a reason that will pass. */
  public void setUnavailable(boolean isUnavailable) {
    unavailable = isUnavailable;
  }

  /** Fails every call from the next sync on, so that {@link #crash} finds a write half done. */
  public void dieAtNextSync() {
    beforeSync(() -> dead = true);
  }

  /** Names what happens as each sync begins, such as a {@link #crash}. */
  public void beforeSync(Runnable event) {
    beforeSync = event;
  }

  /** Makes scans throw when they reach a key, as a failed checksum does. */
  void damage(byte[] key) {
    damaged.add(key);
  }

  public int syncs() {
    return syncs;
  }

  public long bytes() {
    return visible.values().stream().mapToLong(value -> value.length).sum();
  }

  int scans() {
    return scans;
  }

  @Override
  public byte[] get(byte[] key) throws IOException {
    failIf(dead, "the power is off");
    return visible.get(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
    failIf(dead, "the power is off");
    if (unavailable) {
      throw new Unavailable(new IOException("Too many open files"));
    }
    scans++;
    for (Map.Entry<byte[], byte[]> entry : visible.subMap(from, to).entrySet()) {
      failIf(damaged.contains(entry.getKey()), "checksum mismatch");
      if (!visitor.visit(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  public void write(List<Change> changes) throws IOException {
    failIf(dead, "the power is off");
    failIf(writesFail, "No space left on device");
    apply(changes, visible);
    unsynced.add(List.copyOf(changes));
  }

  @Override
  public void remove(byte[] from, byte[] to) throws IOException {
    write(visible.subMap(from, to).keySet().stream().map(key -> new Change(key, null)).toList());
  }

  @Override
  public void sync() throws IOException {
    beforeSync.run();
    failIf(dead, "the power is off");
    failIf(syncsFail, "Input/output error");
    unsynced.forEach(changes -> apply(changes, durable));
    unsynced.clear();
    syncs++;
  }

  private static void apply(List<Change> changes, Map<byte[], byte[]> map) {
    changes.forEach(change -> map.compute(change.key(), (key, old) -> change.value()));
  }

  private static void failIf(boolean failing, String reason) throws IOException {
    if (failing) {
      throw new IOException(reason);
    }
  }
}
