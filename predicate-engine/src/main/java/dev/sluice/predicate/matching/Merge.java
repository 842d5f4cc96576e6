package dev.sluice.predicate.matching;

/**
 * A term with which another could be merged.
 *
 * @param cost an estimate of the share of the stream that their span would add
 */
record Merge(Disjunct partner, double cost) {}
