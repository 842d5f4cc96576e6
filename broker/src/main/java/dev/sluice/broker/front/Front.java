package dev.sluice.broker.front;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Transport;
import java.util.function.Consumer;
import java.util.function.Function;

/** Where a broker's front doors get their clients of the core. */
public final class Front {
  private final Context context;
  private final Function<Transport, Transport.Listener> core;

  /** Makes the front of a core that accepts connections through this function. */
  public Front(Context context, Function<Transport, Transport.Listener> core) {
    this.context = context;
    this.core = core;
  }

  /** Returns the core's loop, limits and counters. */
  public Context context() {
    return context;
  }

  /**
   * Opens a client, which may be used at once. Called on the loop.
   *
   * @param address whom it stands for, as {@code status} is to show it
   * @param onClosed hears the reason if the core ends it, after all its work has failed
   */
  public LocalClient connect(String address, Consumer<String> onClosed) {
    return new LocalClient(context, address, core, onClosed);
  }
}
