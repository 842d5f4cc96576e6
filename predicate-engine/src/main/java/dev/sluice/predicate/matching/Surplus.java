package dev.sluice.predicate.matching;

import static java.util.Objects.requireNonNull;

import dev.sluice.predicate.box.Side;
import dev.sluice.predicate.box.Term;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the share of a stream that merging two terms would let through unasked.
 *
 * <p>It is the sum of two estimates. The sampled readings that the span would add know the stream,
 * correlations and all; but among a thousand boxes most merges add none. The volume that it would
 * add, as if fields were independent, then decides, and is all there is without a sample.
 */
final class Surplus {
  /** The share of its box that a residual is taken to keep. */
  private static final double RESIDUAL_SHARE = 0.5;

  /** Among merges that add nothing, prefers short sides, which are cheap to send again. */
  private static final double COST_PER_INTERVAL = 1e-15;

  /**
   * Past so many, an interval costs as much as a little surplus. Else, beside terms whose merging
   * adds anything at all, one list of names would take in every newcomer, and be sent again whole
   * each time.
   */
  private static final int CHEAP_INTERVALS = 128;

  private static final double COST_PER_DEAR_INTERVAL = 1e-6;

  private final Space space;
  private final Sample sample;

  Surplus(Space space) {
    this.space = space;
    this.sample = new Sample(space);
  }

  /** Takes note of a term of the predicate, whose readings no merge can add again. */
  void add(Disjunct disjunct) {
    sample.strikeOut(disjunct.term(), requireNonNull(disjunct.footprint));
  }

  /** Estimates the share of the stream that some terms keep, on the same scale as a merge. */
  static double share(List<Term> terms, Space space) {
    Sample sample = new Sample(space);
    double inside = 0;
    for (Term term : terms) {
      Footprint footprint = space.footprint(term.box());
      sample.strikeOut(term, footprint);
      inside += (1 - inside) * footprint.volume * residualShare(term);
    }
    return inside + sample.shareStruckOut();
  }

  /** Returns the cheapest of some candidates, other than one, to merge a term with. */
  @Nullable Merge cheapest(Term term, Collection<Disjunct> candidates, @Nullable Disjunct except) {
    Footprint mine = space.footprint(term.box());
    Disjunct best = null;
    double least = Double.POSITIVE_INFINITY;
    for (Disjunct candidate : candidates) {
      if (candidate == except) {
        continue;
      }
      Footprint theirs = requireNonNull(candidate.footprint);
      double cost = addedVolume(term, mine, candidate.term(), theirs);
      if (cost < least) {
        cost += sample.shareAdded(mine, theirs);
        if (cost < least) {
          best = candidate;
          least = cost;
        }
      }
    }
    return best == null ? null : new Merge(best, least);
  }

  private static double addedVolume(Term a, Footprint mine, Term b, Footprint theirs) {
    double myVolume = mine.volume;
    double theirVolume = theirs.volume;
    double span = 1;
    // The product of the two volumes, with the shared fields' shares swapped for their overlap.
    double overlap = mine.volume * theirs.volume;
    int intervals = 0;
    for (int i = 0; i < mine.axes.length; i++) {
      int j = theirs.sideAlong(mine.axes[i], i);
      if (j >= 0) {
        double myShare = shareBeside(mine, i, theirs.discrete[j]);
        double theirShare = shareBeside(theirs, j, mine.discrete[i]);
        double spanned = Math.max(Math.max(myShare, theirShare), spannedShare(mine, i, theirs, j));
        myVolume *= myShare / mine.shares[i];
        theirVolume *= theirShare / theirs.shares[j];
        span *= spanned;
        overlap *= Math.max(0, myShare + theirShare - spanned);
        overlap /= mine.shares[i] * theirs.shares[j];
        intervals += mine.box.side(i).size() + theirs.box.side(j).size();
      }
    }
    double first = residualShare(a);
    double second = residualShare(b);
    boolean keepsResidual =
        first < 1 && second < 1 && (a.residualFollowsFrom(b) || b.residualFollowsFrom(a));
    double union = myVolume * first + theirVolume * second;
    double added =
        keepsResidual
            ? (span + overlap) * RESIDUAL_SHARE - union
            : span + overlap * first * second - union;
    // Volumes suppose that every reading has every field, so they underrate keeping everything.
    double lastResort = intervals == 0 && !keepsResidual ? 1 : 0;
    return Math.max(0, added)
        + intervals * COST_PER_INTERVAL
        + Math.max(0, intervals - CHEAP_INTERVALS) * COST_PER_DEAR_INTERVAL
        + lastResort;
  }

  private static double residualShare(Term term) {
    return term.residual() == null ? 1 : RESIDUAL_SHARE;
  }

  /**
   * Beside a range, values are measured as it is; else one might outweigh a range that holds it.
   */
  private static double shareBeside(Footprint footprint, int side, boolean otherIsDiscrete) {
    double length = Axis.shareBetween(footprint.low(side), footprint.high(side));
    return otherIsDiscrete ? footprint.shares[side] : Math.min(footprint.shares[side], length);
  }

  /** Estimates the share of the {@link Side#span} of two sides, without making it. */
  private static double spannedShare(Footprint a, int i, Footprint b, int j) {
    if (a.discrete[i] && b.discrete[j]) {
      Side mine = a.box.side(i);
      Side theirs = b.box.side(j);
      boolean nested =
          a.low(i) <= b.high(j)
              && b.low(j) <= a.high(i)
              && (mine.size() >= theirs.size()
                  ? mine.containsAll(theirs)
                  : theirs.containsAll(mine));
      return nested ? Math.max(a.shares[i], b.shares[j]) : Math.min(1, a.shares[i] + b.shares[j]);
    }
    double hull = Axis.shareBetween(Math.min(a.low(i), b.low(j)), Math.max(a.high(i), b.high(j)));
    double holes = Math.max(0, Math.min(holes(a, i), holes(b, j)));
    return Math.min(1, hull - holes);
  }

  private static double holes(Footprint footprint, int side) {
    return Axis.shareBetween(footprint.low(side), footprint.high(side)) - footprint.shares[side];
  }
}
