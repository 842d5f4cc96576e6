package dev.sluice.broker.catalog;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.link.Link;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.log.Memos;
import dev.sluice.proto.wire.CatalogDigest;
import dev.sluice.proto.wire.CatalogEntry;
import dev.sluice.proto.wire.CatalogNews;
import dev.sluice.proto.wire.Frame;
import dev.sluice.proto.wire.StoredEntry;
import dev.sluice.proto.wire.Version;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every broker's entries the same, and on disk.
 *
 * <p>A change is flooded at once. A new link opens with a hash of each bucket of entries, and only
 * the buckets that differ are sent, so a link that comes back costs some 400 bytes at most unless
 * there is news.
 */
final class Ledger {
  /**
   * Past this weight of entries, this broker adds none. It takes as much again from others, who may
   * have added theirs at the same time, and past that ignores them.
   */
  static final long MAX_BYTES = 4 << 20;

  private static final long ENTRY_OVERHEAD_BYTES = 200;
  private static final int STREAM_BUCKETS = 32;

  /** Entries about brokers have the last to themselves, since an edge is not told them all. */
  private static final int BUCKETS = STREAM_BUCKETS + 1;

  /** Hears of each change before it is stored or passed on. */
  interface Listener {
    void onChange(CatalogEntry before, CatalogEntry after, Moment dropped);
  }

  private record Held(CatalogEntry entry, Moment dropped) {}

  private final Context context;
  private final long self;
  private final Memos<StoredEntry> memos;
  private final Listener listener;
  private final Map<String, Held> held = new TreeMap<>();
  private final long[] bucketHashes = new long[BUCKETS];
  private final Set<Link> links = new LinkedHashSet<>();
  private long counter;
  private long bytes;

  Ledger(Context context, Log log, Listener listener) {
    this.context = context;
    this.self = log.brokerId();
    this.memos = new Memos<>(log, "catalog/", StoredEntry.parser());
    this.listener = listener;
    for (StoredEntry stored : memos.recall().values()) {
      hold(new Held(stored.getEntry(), Moment.at(context.loop(), stored.getDroppedNanos())));
    }
  }

  Stream<CatalogEntry> entries() {
    return held.values().stream().map(Held::entry);
  }

  /** Returns all that has been decided about an entry's subject, which may be nothing. */
  CatalogEntry about(CatalogEntry subject) {
    Held found = held.get(Entries.key(subject));
    return found == null ? Entries.blank(subject) : found.entry;
  }

  /** Returns a version that is later than all that this broker has heard of. */
  Version nextVersion() {
    return Version.newBuilder().setCounter(counter + 1).setBroker(self).build();
  }

  /** Makes a decision, and returns whether there was room for it. */
  boolean decide(CatalogEntry entry) {
    return merge(entry, Moment.ago(context.loop(), 0), null);
  }

  void onLinkUp(Link link) {
    links.add(link);
    CatalogDigest.Builder digest = CatalogDigest.newBuilder();
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      if (bucketHashes[bucket] != 0) {
        digest.putBuckets(bucket, bucketHashes[bucket]);
      }
    }
    link.send(Frame.newBuilder().setCatalogDigest(digest));
  }

  void onLinkDown(Link link) {
    links.remove(link);
  }

  void onDigest(Link link, CatalogDigest digest) {
    held.forEach(
        (key, each) -> {
          int bucket = bucketOf(key);
          if (digest.getBucketsOrDefault(bucket, 0) != bucketHashes[bucket]) {
            tell(link, each);
          }
        });
  }

  void onNews(Link link, CatalogNews news) {
    merge(news.getEntry(), Moment.ago(context.loop(), news.getDropAgeNanos()), link);
  }

  private boolean merge(CatalogEntry entry, Moment dropped, @Nullable Link source) {
    String key = Entries.key(entry);
    Held old = held.get(key);
    CatalogEntry before = about(entry);
    CatalogEntry after = Entries.merge(before, entry);
    if (context.isEdge() && !after.equals(entry) && Entries.latest(before).getBroker() == self) {
      // What it decided before it was an edge may never have spread, and must not outrank the rest.
      after = entry;
    }
    long growth = weight(after) - (old == null ? 0 : weight(before));
    if (after.equals(before)) {
      return true;
    } else if (growth > 0
        && bytes + growth > (source == null && entry.hasCreate() ? MAX_BYTES : 2 * MAX_BYTES)) {
      context.count(Counter.REFUSED_DEFINITIONS);
      return false;
    }
    boolean sameDrop = old != null && after.getDrop().equals(before.getDrop());
    Held changed = new Held(after, old != null && sameDrop ? old.dropped : dropped);
    hold(changed);
    listener.onChange(before, after, changed.dropped);
    memos.put(
        key,
        StoredEntry.newBuilder()
            .setEntry(after)
            .setDroppedNanos(changed.dropped.wallNanos())
            .build());
    links.stream().filter(link -> link != source).forEach(link -> tell(link, changed));
    return true;
  }

  private void hold(Held fresh) {
    String key = Entries.key(fresh.entry);
    Held old = held.put(key, fresh);
    bucketHashes[bucketOf(key)] ^= hash(fresh.entry) ^ (old == null ? 0 : hash(old.entry));
    bytes += weight(fresh.entry) - (old == null ? 0 : weight(old.entry));
    counter = Math.max(counter, Entries.latest(fresh.entry).getCounter());
  }

  private static void tell(Link link, Held what) {
    CatalogNews.Builder news = CatalogNews.newBuilder().setEntry(what.entry);
    if (what.entry.hasDrop()) {
      news.setDropAgeNanos(what.dropped.ageNanos());
    }
    link.send(Frame.newBuilder().setCatalogNews(news));
  }

  private static int bucketOf(String key) {
    return Entries.isOfStream(key) ? Math.floorMod(key.hashCode(), STREAM_BUCKETS) : STREAM_BUCKETS;
  }

  private static long hash(CatalogEntry entry) {
    return Hashing.xxh3_64().hashBytesToLong(entry.toByteArray());
  }

  private static long weight(CatalogEntry entry) {
    return ENTRY_OVERHEAD_BYTES + entry.getSerializedSize();
  }
}
