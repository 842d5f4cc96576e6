package dev.sluice.broker.events;

import dev.sluice.broker.edge.Chore;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Counter;
import dev.sluice.broker.edge.Event;
import dev.sluice.broker.log.Log;
import dev.sluice.proto.Protocol;
import dev.sluice.readings.Batch;
import dev.sluice.readings.Reading;
import dev.sluice.readings.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs what {@link Context#report} is told, and publishes it to this broker's origin of {@code
 * _events}. That is an origin like any other, so it costs a link nothing until someone subscribes.
 *
 * <p>One batch is on its way to the disk at a time. If the disk refuses it, it is offered again
 * later, so that the news of a full disk is stored once there is room.
 */
public final class Events {
  /** Events that wait for the disk. Past it, the oldest go. */
  static final int MAX_WAITING = 1024;

  private static final Logger LOGGER = LoggerFactory.getLogger(Events.class);
  private static final int MAX_TEXT_CHARS = 1000;
  private static final Duration RETRY_DELAY = Duration.ofSeconds(5);

  private final Context context;
  private final Log log;
  private final long publisher;
  private final Deque<Reading> waiting = new ArrayDeque<>();
  private final Chore store;
  private long sequence;
  private boolean storing;
  private boolean stopped;

  /** Starts to take the context's events, those already reported included. */
  public Events(Context context, Log log) {
    this.context = context;
    this.log = log;
    this.publisher = context.random().nextLong();
    this.store = new Chore(context.loop(), this::storeWaiting);
    context.onEvent(new Throttle(context, this::record)::offer);
  }

  /** Stores no more, since the log is about to close. */
  public void stop() {
    storeWaiting();
    stopped = true;
  }

  private void record(Event event, long skipped, @Nullable Instant heldSince) {
    boolean warning = event.kind().isWarning();
    String line = event.message() + (skipped == 0 ? "" : " (and " + skipped + " like it)");
    if (warning && !stopped) {
      LOGGER.warn("{}{}", line, Advice.on(event).map(advice -> ". " + advice).orElse(""));
    } else {
      LOGGER.info("{}", line);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("event", event.kind().name().toLowerCase(Locale.ROOT));
    fields.put("level", warning ? "warning" : "info");
    fields.put("subject", event.subject());
    fields.put("message", event.message());
    event.details().forEach(fields::putIfAbsent);
    fields.replaceAll((name, value) -> value instanceof String text ? shorten(text) : value);
    if (skipped > 0) {
      fields.put("skipped", skipped);
      context.count(Counter.EVENTS_SKIPPED, skipped);
    }
    if (waiting.size() == MAX_WAITING) {
      waiting.remove();
      context.count(Counter.EVENTS_SKIPPED);
    }
    Reading reading = Reading.from(fields);
    waiting.add(heldSince == null ? reading : reading.at(heldSince));
    store.soon();
  }

  private static String shorten(String text) {
    return Values.abridge(text, MAX_TEXT_CHARS, "…");
  }

  private void storeWaiting() {
    if (!storing && !waiting.isEmpty()) {
      storing = true;
      sequence++;
      append(Batch.of(List.copyOf(waiting)));
      waiting.clear();
    }
  }

  private void append(Batch batch) {
    if (stopped) {
      return;
    }
    log.append(
        Protocol.EVENTS_STREAM,
        publisher,
        sequence,
        batch,
        outcome -> {
          if (outcome.refusal() == null) {
            storing = false;
            storeWaiting();
          } else {
            context.loop().schedule(RETRY_DELAY, () -> append(batch));
          }
        });
  }
}
