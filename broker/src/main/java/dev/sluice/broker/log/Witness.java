package dev.sluice.broker.log;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A second account of each origin and its head, outside the store. A store whose tail has been cut
 * off or spoilt looks like one that crashed before those writes; only the witness can say that they
 * had been acknowledged.
 *
 * <p>It is written after each sync and never synced itself, so it costs no wait and may be behind,
 * but never ahead. The file is a run of records, each a length, a value and a CRC-32C: the broker's
 * id, then for each origin its id and description, and its state, which is overwritten in place.
 */
public final class Witness {
  private static final Logger LOGGER = LoggerFactory.getLogger(Witness.class);

  /** The witness's bytes. One thread calls it at a time. */
  public interface File {
    /** Returns them all; none if there is no file. */
    byte[] read() throws IOException;

    /** Replaces them all, or else none. */
    void replace(byte[] bytes) throws IOException;

    /** Overwrites or extends them. */
    void write(long offset, byte[] bytes) throws IOException;
  }

  /** What can be read of a witness. The id is 0 if nothing can. */
  record Account(long brokerId, Map<Long, Origin> origins) {}

  private final File file;
  private final long brokerId;
  private final Map<Long, Long> stateOffsets = new HashMap<>();
  private long length;
  private boolean whole;

  Witness(File file, long brokerId) {
    this.file = file;
    this.brokerId = brokerId;
  }

  static Account read(File file) {
    Map<Long, Origin> origins = new LinkedHashMap<>();
    ByteBuffer in;
    try {
      in = ByteBuffer.wrap(file.read());
    } catch (IOException e) {
      LOGGER.warn(
          "The second record of the log's heads cannot be read: {}. Check the disk",
          e.getMessage());
      return new Account(0, origins);
    }
    byte[] broker = next(in);
    while (broker != null && in.hasRemaining()) {
      byte[] named = next(in);
      byte[] state = next(in);
      if (named != null && state != null) {
        long id = ByteBuffer.wrap(named).getLong();
        byte[] description = Arrays.copyOfRange(named, Long.BYTES, named.length);
        origins.put(id, Layout.parseOrigin(id, description, state));
      }
    }
    return new Account(broker == null ? 0 : ByteBuffer.wrap(broker).getLong(), origins);
  }

  /** Notes origins that have changed and are durable. {@code all} holds them too. */
  void record(Iterable<Origin> changed, Iterable<Origin> all) {
    try {
      if (whole) {
        for (Origin origin : changed) {
          update(origin);
        }
      } else {
        rewrite(all);
      }
      whole = true;
    } catch (IOException e) {
      LOGGER.debug("The witness falls behind until it can be written", e);
      whole = false;
    }
  }

  private void update(Origin origin) throws IOException {
    Long offset = stateOffsets.get(origin.id());
    if (offset != null) {
      file.write(offset, framed(Layout.state(origin)));
    } else {
      long start = length;
      file.write(start, place(origin));
    }
  }

  private void rewrite(Iterable<Origin> all) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes(framed(ByteBuffer.allocate(Long.BYTES).putLong(brokerId).array()));
    length = bytes.size();
    all.forEach(origin -> bytes.writeBytes(place(origin)));
    file.replace(bytes.toByteArray());
  }

  /** Gives an origin the next place in the file, and returns its two records. */
  private byte[] place(Origin origin) {
    byte[] text = Layout.description(origin);
    byte[] named =
        framed(
            ByteBuffer.allocate(Long.BYTES + text.length).putLong(origin.id()).put(text).array());
    byte[] state = framed(Layout.state(origin));
    stateOffsets.put(origin.id(), length + named.length);
    length += named.length + state.length;
    return ByteBuffer.allocate(named.length + state.length).put(named).put(state).array();
  }

  private static byte[] framed(byte[] value) {
    ByteBuffer out = ByteBuffer.allocate(value.length + 2 * Integer.BYTES);
    return out.putInt(value.length).put(value).putInt(checksum(value)).array();
  }

  /** Returns the next record, or null if it is damaged. If its length is, nothing remains. */
  private static byte @Nullable [] next(ByteBuffer in) {
    int size = in.remaining() < Integer.BYTES ? 0 : in.getInt();
    if (size < Long.BYTES || size > in.remaining() - Integer.BYTES) {
      in.position(in.limit());
      return null;
    }
    byte[] value = new byte[size];
    return in.get(value).getInt() == checksum(value) ? value : null;
  }

  private static int checksum(byte[] value) {
    CRC32C crc = new CRC32C();
    crc.update(value);
    return (int) crc.getValue();
  }
}
