package dev.sluice.broker.log;

import dev.sluice.readings.Batch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A batch on its way to the disk; or, with a refusal, only its place in its publisher's turn. */
record Append(
    String stream,
    long publisher,
    long sequence,
    Batch batch,
    long arrivalNanos,
    @Nullable String refusal,
    Consumer<Log.Outcome> done) {}
