package dev.sluice.broker.log;

import java.time.Duration;

/**
 * Where a log lies, and how it may use the place.
 *
 * @param budgetBytes what its readings should take at most
 * @param syncInterval the least time from one sync to the next; appends wait for it
 */
public record Disk(Store store, Witness.File witness, long budgetBytes, Duration syncInterval) {}
