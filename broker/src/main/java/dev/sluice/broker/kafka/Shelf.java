package dev.sluice.broker.kafka;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.broker.log.Layout;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * One origin's segments, in one partition of its stream's topic. Any thread may call it.
 *
 * <p>No index says at which offset a position lies, so a new holder has none to load. Each record
 * names its positions, and a search bisects the offsets. What earlier fetches have shown narrows
 * it, so that reading on from there costs one fetch.
 */
final class Shelf {
  private static final int MAX_LANDMARKS = 256;
  private static final int CACHE_BYTES = 8 << 20;

  /** Names the page that starts at a position, as one run of its log sees it. */
  record PageKey(long epoch, long start) {}

  /** The first segments that end after a position, if any. */
  private record Found(List<Page.Segment> segments) {
    boolean holds(long position) {
      return !segments.isEmpty() && segments.get(0).start() <= position;
    }
  }

  private final Cluster cluster;
  private final Cache<PageKey, Page> pages;
  private final Layout.Described origin;
  private final TopicPartition place;

  /** By position, an offset that parts the segments before it from the rest. */
  private final NavigableMap<Long, Long> landmarks = new ConcurrentSkipListMap<>();

  Shelf(
      Cluster cluster, Cache<PageKey, Page> pages, Layout.Described origin, TopicPartition place) {
    this.cluster = cluster;
    this.pages = pages;
    this.origin = origin;
    this.place = place;
  }

  /** Makes a cache that holds a page while a reader takes it, a batch at a time. */
  static Cache<PageKey, Page> newCache() {
    return Caffeine.newBuilder()
        .executor(Runnable::run)
        .maximumWeight(CACHE_BYTES)
        .<PageKey, Page>weigher((key, page) -> page.bytes())
        .expireAfterWrite(Duration.ofSeconds(1))
        .build();
  }

  Layout.Described origin() {
    return origin;
  }

  TopicPartition place() {
    return place;
  }

  /** Returns some segments in order, from the first that ends after a position. */
  List<Page.Segment> after(long position) {
    Long start = landmarks.floorKey(position);
    Page cached = start == null ? null : pages.getIfPresent(keyOf(start));
    if (cached != null && position < cached.end()) {
      return cached.after(position);
    }
    try {
      return find(position).segments();
    } catch (UnknownTopicOrPartitionException e) {
      return List.of();
    }
  }

  /**
   * Has Kafka remove the segments before a position at which one ends. Kafka fences no removal, so
   * this may run after another broker has taken over and written on. It therefore cuts only behind
   * a segment that it has seen, and never at the partition's end.
   */
  void removeBefore(long position) {
    Found last = find(position - 1);
    if (last.holds(position - 1)) {
      Page.Segment segment = last.segments().get(0);
      long offset = segment.end() == position ? segment.lastOffset() + 1 : segment.offset();
      RecordsToDelete older = RecordsToDelete.beforeOffset(offset);
      Cluster.await(cluster.admin.deleteRecords(Map.of(place, older)).all());
    }
  }

  private Found find(long position) {
    return cluster.fetching(
        fetcher -> {
          Fetcher.Bounds bounds = fetcher.bounds(place);
          Map.Entry<Long, Long> below = landmarks.floorEntry(position);
          Map.Entry<Long, Long> above = landmarks.higherEntry(position);
          long low = below == null ? bounds.first() : Math.max(bounds.first(), below.getValue());
          long high = above == null ? bounds.end() : Math.min(bounds.end(), above.getValue());
          Found found = bisect(fetcher, position, low, high, bounds.end());
          if (found.holds(position) || (low == bounds.first() && high == bounds.end())) {
            return found;
          }
          // The landmarks may be those of a topic that has been deleted and made again.
          landmarks.clear();
          return bisect(fetcher, position, bounds.first(), bounds.end(), bounds.end());
        });
  }

  private Found bisect(Fetcher fetcher, long position, long from, long to, long end) {
    Found first = new Found(List.of());
    long low = from;
    long high = to;
    long probe = low;
    while (low < high) {
      Page page = firstPage(fetcher, probe, high, end);
      if (!page.segments().isEmpty() && page.end() <= position) {
        low = page.nextOffset();
      } else {
        high = probe;
        List<Page.Segment> after = page.after(position);
        first = after.isEmpty() ? first : new Found(after);
        if (first.holds(position)) {
          break;
        }
      }
      boolean withinOneFetch = high - low <= page.nextOffset() - probe;
      probe = withinOneFetch ? low : (low + high) >>> 1;
    }
    return first;
  }

  /** Reads past markers, aborted records and others' records, up to a limit, to a whole segment. */
  private Page firstPage(Fetcher fetcher, long from, long limit, long end) {
    Page page = Page.read(fetcher, place, origin, from, end);
    while (page.segments().isEmpty() && page.nextOffset() < limit) {
      page = Page.read(fetcher, place, origin, page.nextOffset(), end);
    }
    if (!page.segments().isEmpty()) {
      thinLandmarks();
      landmarks.put(page.start(), page.segments().get(0).offset());
      landmarks.put(page.end(), page.nextOffset());
      pages.put(keyOf(page.start()), page);
    }
    return page;
  }

  private PageKey keyOf(long start) {
    return new PageKey(origin.lineage().latest(), start);
  }

  private void thinLandmarks() {
    if (landmarks.size() >= MAX_LANDMARKS) {
      boolean goes = true;
      for (Iterator<Long> each = landmarks.keySet().iterator(); each.hasNext(); goes = !goes) {
        each.next();
        if (goes) {
          each.remove();
        }
      }
    }
  }
}
