package dev.sluice.benchmarks.dedup;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import dev.sluice.predicate.key.RowKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;

/** Hashed keys in order of time, and the truth about them under a span. */
final class Reads {
  private static final DateTimeFormatter PTAGIS_TIME =
      DateTimeFormatter.ofPattern("M/d/yyyy [h:mm:ss a][H:mm]", Locale.US);

  private record Read(long hash, long time) {}

  final long span;
  final long[] hashes;
  final long[] times;
  final boolean[] repeats;
  final int kept;

  /** The most keys that are ever within their span at once. */
  final int liveKeys;

  private Reads(List<Read> reads, long span) {
    this.span = span;
    this.hashes = reads.stream().mapToLong(Read::hash).toArray();
    this.times = reads.stream().mapToLong(Read::time).toArray();
    this.repeats = new boolean[hashes.length];
    Deque<Read> window = new ArrayDeque<>();
    Set<Long> live = new HashSet<>();
    int most = 0;
    int count = 0;
    for (int i = 0; i < hashes.length; i++) {
      while (!window.isEmpty() && window.element().time < times[i] - span) {
        live.remove(window.remove().hash);
      }
      repeats[i] = !live.add(hashes[i]);
      if (!repeats[i]) {
        window.add(reads.get(i));
        count++;
      }
      most = Math.max(most, live.size());
    }
    this.kept = count;
    this.liveKeys = most;
  }

  /** Twenty spans of reads. A fifth have the key of one up to two spans earlier. */
  static Reads generated(int count) {
    SplittableRandom random = new SplittableRandom(1);
    int span = count / 20;
    List<Read> reads = new ArrayList<>();
    for (int time = 0; time < count; time++) {
      boolean again = time % 5 == 4;
      long hash =
          again
              ? reads.get(time - 1 - random.nextInt(Math.min(time, 2 * span))).hash
              : random.nextLong();
      reads.add(new Read(hash, time));
    }
    return new Reads(reads, span);
  }

  /** The observations in a PTAGIS "Complete Tag History" file, keyed by tag and site. */
  static Reads ofTagHistory(Path file, Duration span) throws IOException {
    List<Read> reads = new ArrayList<>();
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw;
        var rows = CsvReader.builder().ofNamedCsvRecord(new InputStreamReader(in, UTF_8))) {
      for (NamedCsvRecord row : rows) {
        if (row.getField("Event Type Name").equals("Observation")) {
          byte[] key =
              (row.getField("Tag Code") + " " + row.getField("Event Site Code Value"))
                  .getBytes(UTF_8);
          LocalDateTime time =
              LocalDateTime.parse(row.getField("Event Date Time Value"), PTAGIS_TIME);
          reads.add(new Read(RowKeys.hash(key, 0, key.length), time.toEpochSecond(ZoneOffset.UTC)));
        }
      }
    }
    reads.sort(Comparator.comparingLong(Read::time));
    return new Reads(reads, span.toSeconds());
  }
}
