package dev.sluice.broker.join.spill;

import dev.sluice.broker.log.Store;
import dev.sluice.broker.operator.Scratch;
import dev.sluice.proto.BatchCodec;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Numbered batches. When memory is short, those used longest ago go to disk. It may block, and
 * belongs to one strand.
 */
public final class Pages implements AutoCloseable {
  private record Page(Batch batch, long bytes, boolean isOnDisk) {}

  private final Memory memory;
  private final Scratch.Space disk;
  private final Map<Long, Page> held = new LinkedHashMap<>(16, 0.75f, true);
  private long heldBytes;
  private long count;

  /** Makes one with no pages. */
  public Pages(Memory memory) {
    this.memory = memory;
    this.disk = memory.newSpace();
  }

  /** Keeps a batch, but perhaps not its provenance, and returns its number. */
  public long add(Batch batch) throws IOException {
    hold(count, batch, false);
    return count++;
  }

  /** Returns the batch that has a number. */
  public Batch get(long number) throws IOException {
    Page page = held.get(number);
    if (page != null) {
      return page.batch();
    }
    byte[] stored = disk.get(key(number));
    if (stored == null) {
      throw new IOException("a page of spilled readings has vanished");
    }
    Batch batch = BatchCodec.decode(stored, 0, stored.length, name -> true, true);
    hold(number, batch, true);
    return batch;
  }

  private void hold(long number, Batch batch, boolean isOnDisk) throws IOException {
    Page page = new Page(batch, batch.weight(), isOnDisk);
    held.put(number, page);
    heldBytes += page.bytes();
    memory.charge(page.bytes());
    Iterator<Map.Entry<Long, Page>> oldestFirst = held.entrySet().iterator();
    while (held.size() > 1 && memory.isShort(heldBytes)) {
      Map.Entry<Long, Page> entry = oldestFirst.next();
      Page old = entry.getValue();
      if (!old.isOnDisk()) {
        disk.write(List.of(new Store.Change(key(entry.getKey()), BatchCodec.encode(old.batch()))));
      }
      oldestFirst.remove();
      heldBytes -= old.bytes();
      memory.onSpilled(old.bytes());
    }
  }

  private static byte[] key(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  @Override
  public void close() {
    held.clear();
    memory.charge(-heldBytes);
    heldBytes = 0;
    disk.close();
  }
}
