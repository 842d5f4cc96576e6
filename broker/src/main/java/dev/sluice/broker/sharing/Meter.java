package dev.sluice.broker.sharing;

import dev.sluice.broker.link.Link;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.proto.wire.Status;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one flow, of readings or of a window's panes, has carried, as either of its ends reports it.
 * A null link stands for none, between two parts of one broker.
 */
public final class Meter {
  private final AtomicLong bytes = new AtomicLong();
  private long published;
  private long sent;
  private long toldBytesPerThousand;

  /** Counts readings that it has spoken for, and the rows that crossed in their place. */
  public void addReadings(@Nullable Link link, Relay relay, long spokenFor, int crossed) {
    if (link != null) {
      link.addSaved(storedBytes(relay, spokenFor));
    }
    published += spokenFor;
    sent += crossed;
  }

  long bytes() {
    return bytes.get();
  }

  /** Counts what it has taken on the wire. Any thread may. */
  public void addBytes(@Nullable Link link, int wireBytes) {
    if (link != null) {
      link.addSaved(-wireBytes);
    }
    bytes.addAndGet(wireBytes);
  }

  /** Gives what a thousand readings take in the log, if the other end should hear of that again. */
  public void tellDensity(Relay relay, LongConsumer message) {
    long perThousand = relay.storedBytesPerThousand();
    if (Math.abs(perThousand - toldBytesPerThousand) > toldBytesPerThousand / 8) {
      message.accept(perThousand);
      toldBytesPerThousand = perThousand;
    }
  }

  /** Returns its stream, its origin and its counts. */
  public Status.Flow.Builder report(Relay relay) {
    long whole = storedBytes(relay, published);
    return Status.Flow.newBuilder()
        .setStream(relay.origin().stream())
        .setOrigin(relay.origin().site().name())
        .setReadingsPublished(published)
        .setReadingsSent(sent)
        .setBytesSent(bytes.get())
        .setBytesSaved(Math.max(0, whole - bytes.get()));
  }

  Status.Flow.Builder report(Relay relay, Cover cover, long position, long end) {
    String endless = relay.isNearHead(position) ? "live" : "catching up";
    return report(relay)
        .setState(end == Reader.ENDLESS ? endless : "gap")
        .setCover(Descriptions.of(cover.demand().terms()))
        .setBoxes(cover.size())
        .setFields(Descriptions.of(cover.fields()));
  }

  private static long storedBytes(Relay relay, long readings) {
    return Math.round(readings / 1000.0 * relay.storedBytesPerThousand());
  }
}
