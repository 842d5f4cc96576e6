package dev.sluice.broker.edge;

import java.util.function.Consumer;
import java.util.function.Function;

/** Opens connections to other brokers. */
public interface Dialler {
  /** Tries once to connect, and later calls one of the two, on the loop. */
  void dial(
      String host,
      int port,
      Function<Transport, Transport.Listener> onConnected,
      Consumer<String> onFailed);
}
