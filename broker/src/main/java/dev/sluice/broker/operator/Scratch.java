package dev.sluice.broker.operator;

import dev.sluice.broker.log.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Disk space for state that outgrows memory. Nothing in it outlives the process. */
public final class Scratch {
  private static final Logger LOGGER = LoggerFactory.getLogger(Scratch.class);

  /** Opens an empty store. Called at most once with success, by the first to spill. */
  public interface Opener {
    /** Opens it. */
    Store open() throws IOException;
  }

  private final Opener opener;
  private @Nullable Store store;
  private long lastSpace;

  /** Makes scratch space that takes no disk until it is written. */
  public Scratch(Opener opener) {
    this.opener = opener;
  }

  /** Returns a new, empty space. It costs nothing until it is written. */
  public synchronized Space newSpace() {
    return new Space(++lastSpace);
  }

  private synchronized Store store() throws IOException {
    if (store == null) {
      store = opener.open();
    }
    return store;
  }

  /** A store of its own. Its calls block, so they belong on a {@link Strand}. */
  public final class Space implements Store, AutoCloseable {
    private final long number;
    private boolean written;

    private Space(long number) {
      this.number = number;
    }

    @Override
    public byte @Nullable [] get(byte[] key) throws IOException {
      return written ? store().get(within(number, key)) : null;
    }

    @Override
    public void scan(byte[] from, byte[] to, Visitor visitor) throws IOException {
      if (written) {
        store()
            .scan(
                within(number, from),
                within(number, to),
                (key, value) ->
                    visitor.visit(Arrays.copyOfRange(key, Long.BYTES, key.length), value));
      }
    }

    @Override
    public void write(List<Change> changes) throws IOException {
      written = true;
      store()
          .write(
              changes.stream().map(c -> new Change(within(number, c.key()), c.value())).toList());
    }

    @Override
    public void remove(byte[] from, byte[] to) throws IOException {
      if (written) {
        store().remove(within(number, from), within(number, to));
      }
    }

    @Override
    public void sync() {}

    /** Frees all that it holds. */
    @Override
    public void close() {
      try {
        if (written) {
          written = false;
          store().remove(within(number, new byte[0]), within(number + 1, new byte[0]));
        }
      } catch (IOException e) {
        LOGGER.debug("Scratch space stays taken until the next start", e);
      }
    }
  }

  private static byte[] within(long space, byte[] key) {
    return ByteBuffer.allocate(Long.BYTES + key.length).putLong(space).put(key).array();
  }
}
