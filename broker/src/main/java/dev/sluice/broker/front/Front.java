package dev.sluice.broker.front;

import dev.sluice.broker.access.Principal;
import dev.sluice.broker.edge.Context;
import dev.sluice.broker.edge.Transport;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Where a broker's front doors get their clients of the core. */
public final class Front {
  private final Context context;
  private final Turns turns;
  private final BiFunction<Transport, Principal, Transport.Listener> core;

  /** Makes the front of a core that accepts connections through this function. */
  public Front(Context context, BiFunction<Transport, Principal, Transport.Listener> core) {
    this.context = context;
    this.turns = new Turns(context.loop());
    this.core = core;
  }

  /** Returns the core's loop, limits and counters. */
  public Context context() {
    return context;
  }

  /**
   * Opens a client, which may be used at once. Called on the loop.
   *
   * @param principal whose grants the core holds it to
   * @param address whom it stands for, as {@code status} is to show it
   * @param onClosed hears the reason if the core ends it, after all its work has failed
   */
  public LocalClient connect(Principal principal, String address, Consumer<String> onClosed) {
    return new LocalClient(context, turns, address, pipe -> core.apply(pipe, principal), onClosed);
  }
}
