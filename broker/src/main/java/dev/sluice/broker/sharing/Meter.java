package dev.sluice.broker.sharing;

import dev.sluice.broker.link.Link;
import dev.sluice.predicate.cover.Cover;
import dev.sluice.proto.wire.Status;
import java.util.concurrent.atomic.AtomicLong;

/** What one flow has carried, as either of its ends reports it. */
final class Meter {
  private final AtomicLong bytes = new AtomicLong();
  private long published;
  private long sent;

  void addReadings(Link link, Relay relay, long spokenFor, int crossed) {
    link.addSaved(storedBytes(relay, spokenFor));
    published += spokenFor;
    sent += crossed;
  }

  long bytes() {
    return bytes.get();
  }

  /** May be called on any thread. */
  void addBytes(Link link, int wireBytes) {
    link.addSaved(-wireBytes);
    bytes.addAndGet(wireBytes);
  }

  Status.Flow.Builder report(Relay relay, Cover cover, long position, long end) {
    long whole = storedBytes(relay, published);
    String endless = relay.isNearHead(position) ? "live" : "catching up";
    return Status.Flow.newBuilder()
        .setStream(relay.origin().stream())
        .setOrigin(relay.origin().site().name())
        .setState(end == Reader.ENDLESS ? endless : "gap")
        .setCover(Descriptions.shorten(cover.sql()))
        .setBoxes(cover.size())
        .setFields(Descriptions.of(cover.fields()))
        .setReadingsPublished(published)
        .setReadingsSent(sent)
        .setBytesSent(bytes.get())
        .setBytesSaved(Math.max(0, whole - bytes.get()));
  }

  private static long storedBytes(Relay relay, long readings) {
    return Math.round(readings / 1000.0 * relay.storedBytesPerThousand());
  }
}
