package dev.sluice.broker.join.gather;

import dev.sluice.broker.join.gather.JoinOptions.Method;
import dev.sluice.broker.join.gather.JoinOptions.Vectors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Prices the ways of bringing one round's readings here: the paper's cost analysis, with link
 * costs, messages and false positives added.
 */
final class Costs {
  /** About what a question and its answer take on a link, beside what they carry. */
  static final int ASKING_BYTES = 70;

  /** Work within one broker is cheap, but not so free that it may as well be wasted. */
  private static final double LEAST_LINK_COST = 0.01;

  private static final int MAX_BITS = 48;
  private static final double SECTION_BITS = 8;
  private static final double RICE_OVERHEAD = 1.03;
  private static final double PAPER_FALSE_POSITIVES = Math.pow(1 - Math.exp(-3.0 / 8), 3);

  /**
   * One side of a round.
   *
   * @param matched about how many of its readings have a partner
   * @param partners the origins of the other side, all of which one plain shipment serves
   * @param mayStart whether a vector of all its keys is within bounds
   * @param mayBeShown whether it may be sent a vector of the other side's keys
   */
  record Party(
      Stretch stretch, double matched, int partners, boolean mayStart, boolean mayBeShown) {
    double rows() {
      return (double) stretch.rows();
    }
  }

  /** What a byte costs from each side to here, and from one side to the other. */
  record Links(double driver, double partner, double between) {}

  /**
   * One way, and its bytes.
   *
   * @param outBits the shape of the starter's vector
   * @param backBits that of the other's, or {@link #NO_VECTOR} if the starter ships plainly
   * @param amortised the share of each side's bytes that this round must bear
   */
  record Way(
      Method method,
      boolean driverStarts,
      int outBits,
      int backBits,
      double vectorBytes,
      Pair rowBytes,
      Pair amortised) {
    static final int NO_VECTOR = -1;

    /** Returns what it costs, when other rounds share what is shipped plainly. */
    double price(Links links) {
      return total(links, amortised);
    }

    /** Returns all its bytes, given how many links each route has. */
    double bytes(Links links) {
      return total(links, new Pair(1, 1));
    }

    private double total(Links links, Pair shares) {
      double driver = rowBytes.driver > 0 ? rowBytes.driver + 2 * ASKING_BYTES : 0;
      double partner = rowBytes.partner > 0 ? rowBytes.partner + 2 * ASKING_BYTES : 0;
      double total = driver * shares.driver * links.driver;
      total += partner * shares.partner * links.partner;
      if (method != Method.TRADITIONAL) {
        total += (vectorBytes + ASKING_BYTES) * vectorCost(method, links);
        total += ASKING_BYTES * (driverStarts ? links.driver : links.partner);
      }
      return total;
    }
  }

  /** A number for each side. */
  record Pair(double driver, double partner) {}

  /** A vector's shape and bytes, and the readings that it lets through in vain. */
  record Fit(int bits, double bytes, double falsePositives) {}

  private final Party driver;
  private final Party partner;
  private final Links links;
  private final Vectors vectors;

  Costs(Party driver, Party partner, Links links, Vectors vectors) {
    this.driver = driver;
    this.partner = partner;
    this.links =
        new Links(
            Math.max(LEAST_LINK_COST, links.driver),
            Math.max(LEAST_LINK_COST, links.partner),
            Math.max(LEAST_LINK_COST, links.between));
    this.vectors = vectors;
  }

  /**
   * Returns the cheapest way that a method has. If it is forced, each vector is sent that may be.
   */
  Way cheapest(Method method, boolean mayGoDirect) {
    List<Way> ways = new ArrayList<>();
    if (method == Method.TRADITIONAL) {
      return traditional();
    } else if (method == Method.AUTO) {
      ways.add(traditional());
    }
    if (method == Method.AUTO || method == Method.PARENT || !mayGoDirect) {
      addBloom(Method.PARENT, method == Method.AUTO, ways);
    }
    boolean isShorter = links.between < links.driver + links.partner - LEAST_LINK_COST;
    if (mayGoDirect && (method == Method.DIRECT || (method == Method.AUTO && isShorter))) {
      addBloom(Method.DIRECT, method == Method.AUTO, ways);
    }
    return ways.stream()
        .min(Comparator.comparingDouble(way -> way.price(links)))
        .orElseGet(this::traditional);
  }

  /** Returns about how many readings of each side have a partner. */
  Pair matched() {
    return new Pair(driver.matched, partner.matched);
  }

  Way traditional() {
    return new Way(
        Method.TRADITIONAL,
        true,
        Way.NO_VECTOR,
        Way.NO_VECTOR,
        0,
        new Pair(bytes(driver, driver.rows()), bytes(partner, partner.rows())),
        new Pair(1.0 / driver.partners, 1.0 / partner.partners));
  }

  private void addBloom(Method method, boolean mayShipStarter, List<Way> ways) {
    for (boolean driverStarts : List.of(true, false)) {
      Party starter = driverStarts ? driver : partner;
      if (starter.mayStart && (driverStarts ? partner : driver).mayBeShown) {
        if (starter.mayBeShown) {
          ways.add(bloom(method, driverStarts, true));
        }
        if (mayShipStarter || !starter.mayBeShown) {
          ways.add(bloom(method, driverStarts, false));
        }
      }
    }
  }

  private Way bloom(Method method, boolean driverStarts, boolean sendsBack) {
    Party starter = driverStarts ? driver : partner;
    Party other = driverStarts ? partner : driver;
    double perByte = vectorCost(method, links);
    double starterRatio = (driverStarts ? links.driver : links.partner) / perByte;
    double otherRatio = (driverStarts ? links.partner : links.driver) / perByte;

    Fit out = fit(starter.stretch, starter.rows(), other, otherRatio);
    double otherRows = other.matched + out.falsePositives;
    Fit back = fit(other.stretch, otherRows, starter, starterRatio);
    double otherBytes = bytes(other, otherRows);
    double starterBytes =
        bytes(starter, sendsBack ? starter.matched + back.falsePositives : starter.rows());
    double starterShare = sendsBack ? 1 : 1.0 / starter.partners;
    return new Way(
        method,
        driverStarts,
        out.bits,
        sendsBack ? back.bits : Way.NO_VECTOR,
        out.bytes + (sendsBack ? back.bytes : 0),
        driverStarts ? new Pair(starterBytes, otherBytes) : new Pair(otherBytes, starterBytes),
        driverStarts ? new Pair(starterShare, 1) : new Pair(1, starterShare));
  }

  private static double vectorCost(Method method, Links links) {
    return method == Method.DIRECT ? links.between : links.driver + links.partner;
  }

  /** Returns the bytes for so many of a side's readings, less those that are here already. */
  private static double bytes(Party party, double rows) {
    Stretch stretch = party.stretch;
    return rows * stretch.bytesPerRow() * stretch.lacking() / stretch.rows();
  }

  private Fit fit(Stretch source, double rows, Party target, double ratio) {
    double strangers = target.stretch.rows() - target.matched;
    return vectors == Vectors.PAPER
        ? new Fit(0, keys(source, rows), strangers * PAPER_FALSE_POSITIVES)
        : tuned(source, rows, target, ratio);
  }

  private static double keys(Stretch source, double rows) {
    return Math.max(1, source.keys() * rows / source.rows());
  }

  /**
   * Sizes a vector of some of a stretch's rows, to minimise its own bytes plus those of the
   * target's false positives, each of whose bytes costs {@code ratio} times as much.
   */
  static Fit tuned(Stretch source, double rows, Party target, double ratio) {
    double keys = keys(source, rows);
    Stretch at = target.stretch;
    // Selectivity is only an estimate, and a vector sized for no strangers would stop none.
    double strangers = Math.max(at.rows() - target.matched, 0.1 * at.rows());
    double sections = Math.max(1, Math.min(keys, source.rows() / (double) source.crowd()));
    double near = Math.min(target.rows(), at.crowd() * (double) Math.min(3, at.buckets()));
    Fit best = new Fit(0, Double.POSITIVE_INFINITY, 0);
    for (int bits = 1; bits <= MAX_BITS; bits++) {
      double length = Math.scalb(1.0, bits);
      double fill = -Math.expm1(-keys / sections / length);
      double sectionBits = length * Math.max(fill, entropy(fill) * RICE_OVERHEAD) + SECTION_BITS;
      double passed = strangers * Math.min(1, fill * sections * near / at.rows());
      Fit fit = new Fit(bits, sections * sectionBits / Byte.SIZE, passed);
      double perRow = at.bytesPerRow() * ratio;
      if (fit.bytes + passed * perRow < best.bytes + best.falsePositives * perRow) {
        best = fit;
      }
    }
    return new Fit(
        best.bits, best.bytes, Math.min(best.falsePositives, at.rows() - target.matched));
  }

  private static double entropy(double p) {
    return p >= 1 ? 0 : -(p * Math.log(p) + (1 - p) * Math.log1p(-p)) / Math.log(2);
  }
}
