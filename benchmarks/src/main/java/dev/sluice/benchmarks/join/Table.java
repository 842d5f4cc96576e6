package dev.sluice.benchmarks.join;

import dev.sluice.benchmarks.join.Sites.Answer;
import dev.sluice.readings.Reading;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/**
 * The sizes behind one of the paper's tables. A row is a random key of 8 bytes, and random bytes.
 */
record Table(String name, int rowsOfR, int bytesOfR, int rowsOfS, int bytesOfS) {
  static final Table TWO = new Table("Table 2", 100, 50, 100, 50);
  static final Table THREE = new Table("Table 3", 100, 20, 1000, 100);

  Table times(int scale) {
    return new Table(name + " x " + scale, scale * rowsOfR, bytesOfR, scale * rowsOfS, bytesOfS);
  }

  /** Returns the paper's cost of shipping both sides. */
  double traditional() {
    return (double) rowsOfR * bytesOfR + (double) rowsOfS * bytesOfS;
  }

  /** Returns its cost with vectors that cross so many links, and no false positives. */
  double bloom(double selectivity, int links) {
    return links * (rowsOfR + rowsOfS * selectivity) + selectivity * traditional();
  }

  /**
   * Publishes two fresh streams in which a share of each side joins, and returns a join's bytes.
   */
  double measure(Sites sites, double selectivity, int trial) throws Exception {
    Random random = new Random(trial);
    List<Long> keysOfR = new ArrayList<>(random.longs(rowsOfR).boxed().toList());
    List<Long> keysOfS = new ArrayList<>(random.longs(rowsOfS).boxed().toList());
    int joining = (int) Math.round(rowsOfR * selectivity);
    for (int i = 0; i < joining * (rowsOfS / rowsOfR); i++) {
      keysOfS.set(i, keysOfR.get(i % joining));
    }
    List<Reading> r = rows(keysOfR, bytesOfR, random);
    List<Reading> s = rows(keysOfS, bytesOfS, random);
    Sites.publish(sites.r, "r" + trial, r.stream());
    Sites.publish(sites.s, "s" + trial, s.stream());
    String sql = "SELECT r.v AS x, s.v AS y FROM r%d r JOIN s%d s WITHIN 1 HOUR ON r.k = s.k";
    return sites
        .ask(sql.formatted(trial, trial), row -> word(row, "x") * word(row, "y"), answer(r, s))
        .bytes();
  }

  private static List<Reading> rows(List<Long> keys, int bytes, Random random) {
    Collections.shuffle(keys, random);
    List<Reading> rows = new ArrayList<>();
    for (long key : keys) {
      byte[] rest = new byte[bytes - Long.BYTES];
      random.nextBytes(rest);
      rows.add(Reading.of("k", key, "v", rest).at(Instant.EPOCH));
    }
    return rows;
  }

  private static Answer answer(List<Reading> r, List<Reading> s) {
    Map<Long, Reading> byKey = new HashMap<>();
    r.forEach(row -> byKey.put(row.getLong("k"), row));
    long rows = 0;
    long sum = 0;
    for (Reading row : s) {
      Reading partner = byKey.get(row.getLong("k"));
      if (partner != null) {
        rows++;
        sum += word(partner, "v") * word(row, "v");
      }
    }
    return new Answer(rows, sum);
  }

  private static long word(Reading row, String field) {
    return ByteBuffer.wrap((byte[]) Objects.requireNonNull(row.get(field))).getLong();
  }
}
