/**
 * Matching and evaluation of disjunctive predicates, after Kuntschke and Kemper, "Matching and
 * Evaluation of Disjunctive Predicates for Data Stream Sharing".
 *
 * <p>A {@link dev.sluice.predicate.matching.Disjunction} holds a stream's predicate. {@link
 * dev.sluice.predicate.matching.Matching} asks whether a query implies it, and widens it if not;
 * {@link dev.sluice.predicate.matching.Selector} finds the readings that satisfy it. Both work by a
 * scan or through R-trees.
 */
@NullMarked
package dev.sluice.predicate.matching;

import org.jspecify.annotations.NullMarked;
