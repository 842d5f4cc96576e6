package dev.sluice.broker.simulation;

import dev.sluice.broker.access.Identity;
import dev.sluice.proto.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** The path between two machines: its delay, its rate, its faults, and the bytes that crossed. */
final class Cable {
  final List<Socket> sockets = new ArrayList<>();

  long latencyNanos;
  long nanosPerByte;
  long bytes;

  /** Whether what the dialling end, and the dialled end, send is swallowed. */
  boolean swallowsOutward;

  boolean swallowsInward;

  /** Nothing arrives before this time, and nothing is lost. */
  long stalledUntilNanos;

  /** Changes what is sent, as another version of Sluice would. */
  UnaryOperator<Message> rewrite = UnaryOperator.identity();

  /** Is shown each message that is sent, with the certificate of its receiver. */
  BiConsumer<Identity.Broker, Message> wiretap = (receiver, message) -> {};

  Cable(Duration latency, long nanosPerByte) {
    this.latencyNanos = latency.toNanos();
    this.nanosPerByte = nanosPerByte;
  }

  boolean isDark() {
    return swallowsOutward || swallowsInward;
  }

  void goDark() {
    swallowsOutward = true;
    swallowsInward = true;
  }

  /** Carries bytes again. A connection that lost some stays dead, and is not told. */
  void heal() {
    swallowsOutward = false;
    swallowsInward = false;
  }

  /** Resets every connection, as a router that reboots does. */
  void reset() {
    List.copyOf(sockets).forEach(socket -> socket.onClosed("reset"));
  }
}
