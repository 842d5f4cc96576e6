package dev.sluice.broker.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.log.Store.Change;
import dev.sluice.proto.wire.Epoch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How the log lies in its store. Numbers are big-endian, so that keys sort by them. Any change here
 * or in {@link Segment} that an older build would misread needs a new {@link
 * StoredLog#FORMAT_VERSION}.
 *
 * <pre>
 * key               value
 * b                 the broker's id
 * m name            a remembered value
 * o origin          the number of epochs, each one's id and start, the stream's name
 * p publisher       its last stored sequence number
 * s origin end      the segment that ends at that position
 * t origin          the origin's tip, and its floor: the dropped position, a tip and the cause
 * x time publisher  1, this entry's version; the publisher is to be forgotten at that time
 * </pre>
 */
public final class Layout {
  private static final byte BROKER = 'b';
  private static final byte MEMO = 'm';
  private static final byte ORIGIN = 'o';
  private static final byte PUBLISHER = 'p';
  private static final byte SEGMENT = 's';
  private static final byte TIP = 't';
  private static final byte LAPSE = 'x';
  private static final byte LAPSE_VERSION = 1;

  /** An origin's id, its stream and its epochs. */
  public record Described(long id, String stream, Lineage lineage) {}

  private Layout() {}

  /** Returns 0 if the store is new. */
  static long readBrokerId(Store store) throws IOException {
    return readNumber(store, new byte[] {BROKER});
  }

  /** Returns the change that gives a log its id. */
  public static Change brokerId(long id) {
    return new Change(new byte[] {BROKER}, numbers(id));
  }

  /** Returns 0 for a publisher that has stored nothing. */
  static long readSequence(Store store, long publisher) throws IOException {
    return readNumber(store, key(PUBLISHER, publisher));
  }

  static Change sequence(long publisher, long sequence) {
    return new Change(key(PUBLISHER, publisher), sequence == 0 ? null : numbers(sequence));
  }

  static Change lapse(Lapses.Lapse lapse) {
    return new Change(key(LAPSE, lapse.dueNanos(), lapse.publisher()), new byte[] {LAPSE_VERSION});
  }

  /** Returns the earliest lapses that are due at a time or later, and no more than so many. */
  static List<Lapses.Lapse> readLapses(Store store, long fromNanos, int most) throws IOException {
    List<Lapses.Lapse> lapses = new ArrayList<>();
    store.scan(
        key(LAPSE, fromNanos),
        new byte[] {LAPSE + 1},
        (key, value) -> {
          ByteBuffer parts = ByteBuffer.wrap(key, 1, 2 * Long.BYTES);
          lapses.add(new Lapses.Lapse(parts.getLong(), parts.getLong()));
          return lapses.size() < most;
        });
    return lapses;
  }

  static Map<String, byte[]> readMemos(Store store) throws IOException {
    Map<String, byte[]> memos = new TreeMap<>();
    scanAll(
        store,
        MEMO,
        (key, value) -> {
          memos.put(new String(key, 1, key.length - 1, UTF_8), value);
          return true;
        });
    return Collections.unmodifiableMap(memos);
  }

  static Change memo(String name, byte @Nullable [] value) {
    return new Change(((char) MEMO + name).getBytes(UTF_8), value);
  }

  static List<Origin> readOrigins(Store store) throws IOException {
    Map<Long, byte[]> states = new HashMap<>();
    scanAll(store, TIP, (key, value) -> states.put(ByteBuffer.wrap(key).getLong(1), value) == null);
    List<Origin> origins = new ArrayList<>();
    scanAll(
        store,
        ORIGIN,
        (key, value) -> {
          long id = ByteBuffer.wrap(key).getLong(1);
          origins.add(parseOrigin(id, value, states.get(id)));
          return true;
        });
    return origins;
  }

  /** Reads an origin's two values. One whose state has been lost to damage is empty. */
  @SuppressWarnings("EnumOrdinal") // The enum says that its order is stored.
  static Origin parseOrigin(long id, byte[] description, byte @Nullable [] state) {
    ByteBuffer in = ByteBuffer.wrap(description);
    List<Epoch> epochs = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      epochs.add(Epoch.newBuilder().setId(in.getLong()).setStart(in.getLong()).build());
    }
    Origin empty =
        new Origin(
            id,
            UTF_8.decode(in).toString(),
            new Lineage(epochs),
            Origin.Tip.EMPTY,
            Origin.Floor.NONE);
    if (state == null) {
      return empty;
    }
    ByteBuffer numbers = ByteBuffer.wrap(state);
    return empty
        .at(parseTip(numbers))
        .above(
            new Origin.Floor(
                numbers.getLong(), parseTip(numbers), Log.Cause.values()[(int) numbers.getLong()]));
  }

  static Change origin(Origin origin) {
    return new Change(key(ORIGIN, origin.id()), description(origin));
  }

  static List<Change> removal(Origin origin) {
    return List.of(
        new Change(key(ORIGIN, origin.id()), null), new Change(key(TIP, origin.id()), null));
  }

  static byte[] description(Origin origin) {
    List<Epoch> epochs = origin.lineage().epochs();
    byte[] stream = origin.stream().getBytes(UTF_8);
    ByteBuffer out =
        ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES * epochs.size() + stream.length);
    out.putInt(epochs.size());
    epochs.forEach(epoch -> out.putLong(epoch.getId()).putLong(epoch.getStart()));
    return out.put(stream).array();
  }

  static Change tip(Origin origin) {
    return new Change(key(TIP, origin.id()), state(origin));
  }

  @SuppressWarnings("EnumOrdinal") // The enum says that its order is stored.
  static byte[] state(Origin origin) {
    Origin.Tip tip = origin.tip();
    Origin.Floor floor = origin.floor();
    Origin.Tip low = floor.end();
    return numbers(
        tip.head(),
        tip.storedBytes(),
        tip.arrivalNanos(),
        tip.maxTimeNanos(),
        floor.dropped(),
        low.head(),
        low.storedBytes(),
        low.arrivalNanos(),
        low.maxTimeNanos(),
        floor.cause().ordinal());
  }

  /** Segments are keyed by their end, so the first key past a position is the one that holds it. */
  public static byte[] segmentKey(long origin, long end) {
    return key(SEGMENT, origin, end);
  }

  /** Returns whether a key is a segment's. A store may keep those apart from the rest. */
  public static boolean isSegment(byte[] key) {
    return key[0] == SEGMENT;
  }

  /** Returns whether a key is that of a publisher's sequence number. */
  public static boolean isSequence(byte[] key) {
    return key[0] == PUBLISHER;
  }

  /** Returns the id in a segment's key. */
  public static long originOf(byte[] segmentKey) {
    return ByteBuffer.wrap(segmentKey).getLong(1);
  }

  /** Returns the origin that a change describes, if it does. */
  public static Optional<Described> describedBy(Change change) {
    if (change.key()[0] != ORIGIN || change.value() == null) {
      return Optional.empty();
    }
    Origin origin = parseOrigin(originOf(change.key()), change.value(), null);
    return Optional.of(new Described(origin.id(), origin.stream(), origin.lineage()));
  }

  /** Returns the position of an origin's next reading. */
  public static long readHead(Store store, long origin) throws IOException {
    return readNumber(store, key(TIP, origin));
  }

  /** Returns the position of a segment's first reading. */
  public static long segmentStart(byte[] segmentKey, byte[] value) throws IOException {
    return Segment.of(segmentKey, value).start();
  }

  /** Returns the position that follows a segment's last reading. */
  public static long segmentEnd(byte[] segmentKey) {
    return ByteBuffer.wrap(segmentKey).getLong(1 + Long.BYTES);
  }

  private static Origin.Tip parseTip(ByteBuffer in) {
    return new Origin.Tip(in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  private static long readNumber(Store store, byte[] key) throws IOException {
    byte[] value = store.get(key);
    return value == null ? 0 : ByteBuffer.wrap(value).getLong();
  }

  private static void scanAll(Store store, byte tag, Store.Visitor visitor) throws IOException {
    store.scan(new byte[] {tag}, new byte[] {(byte) (tag + 1)}, visitor);
  }

  private static byte[] key(byte tag, long... parts) {
    return ByteBuffer.allocate(1 + Long.BYTES * parts.length).put(tag).put(numbers(parts)).array();
  }

  private static byte[] numbers(long... values) {
    ByteBuffer out = ByteBuffer.allocate(Long.BYTES * values.length);
    out.asLongBuffer().put(values);
    return out.array();
  }
}
