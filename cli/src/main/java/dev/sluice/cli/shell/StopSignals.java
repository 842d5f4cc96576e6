package dev.sluice.cli.shell;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns the first SIGINT or SIGTERM into a request to stop. A second one ends the process at once.
 *
 * <p>A shutdown hook could choose the exit code only by halting, which skips the libraries' own
 * cleaning up. {@code sun.misc.Signal} is exported for this use, and is reached by reflection
 * because javac's warning about it cannot be turned off.
 */
public final class StopSignals implements AutoCloseable {
  private final Map<String, Object> replaced = new HashMap<>();

  private StopSignals() {}

  /** Runs an action, on a thread of its own, if a signal comes before this is closed. */
  public static StopSignals onStop(Runnable action) {
    StopSignals signals = new StopSignals();
    signals.install(
        () -> {
          signals.close();
          action.run();
        });
    return signals;
  }

  /** Gives the signals their former meaning. */
  @Override
  public synchronized void close() {
    try {
      for (Map.Entry<String, Object> signal : replaced.entrySet()) {
        handle(signal.getKey(), signal.getValue());
      }
      replaced.clear();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot restore the signal handlers", e);
    }
  }

  private synchronized void install(Runnable action) {
    try {
      MethodHandle run =
          MethodHandles.lookup().bind(action, "run", MethodType.methodType(void.class));
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType(), MethodHandles.dropArguments(run, 0, Object.class));
      for (String name : List.of("INT", "TERM")) {
        replaced.put(name, handle(name, handler));
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this Java lacks the module jdk.unsupported", e);
    }
  }

  private static Object handle(String name, Object handler) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    return signal
        .getMethod("handle", signal, handlerType())
        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
  }

  private static Class<?> handlerType() throws ClassNotFoundException {
    return Class.forName("sun.misc.SignalHandler");
  }
}
