package dev.sluice.broker.log;

import dev.sluice.readings.Batch;
import java.util.function.Consumer;

/** A batch on its way to the disk. */
record Append(
    String stream,
    long publisher,
    long sequence,
    Batch batch,
    long arrivalNanos,
    Consumer<Log.Outcome> done) {}
