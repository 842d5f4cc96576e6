package dev.sluice.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.client.ConnectionEvent.Kind;
import dev.sluice.client.session.ProtocolFault;
import dev.sluice.proto.Address;
import dev.sluice.proto.Message;
import dev.sluice.proto.wire.Hello;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the session connected, on a thread that reads the socket and, when that fails, dials again.
 *
 * <p>The pause between dials doubles, with jitter so that a broker's clients do not all return at
 * once. Only a connection that lasted resets it, so a broker that answers and drops is not
 * hammered.
 */
final class Connector {
  private static final long MIN_PAUSE_NANOS = Duration.ofMillis(20).toNanos();
  private static final long MAX_PAUSE_NANOS = Duration.ofSeconds(3).toNanos();

  private final List<Address> addresses;
  private final PeerOptions options;
  private final SharedSession shared;
  private final Sender sender;
  private final Dispatcher dispatcher;
  private final Thread reader = Threads.create("reader", true, this::run);

  /** The latest connection, open or not. Another thread may close it. */
  private volatile Connection connection;

  /** The addresses, by index, whose last answer in this outage was a {@link Mismatch}. */
  private final BitSet mismatched = new BitSet();

  private int index;
  private long pauseNanos = MIN_PAUSE_NANOS;

  Connector(
      List<Address> addresses,
      PeerOptions options,
      SharedSession shared,
      Sender sender,
      Dispatcher dispatcher) {
    this.addresses = addresses;
    this.options = options;
    this.shared = shared;
    this.sender = sender;
    this.dispatcher = dispatcher;
    connection = new Connection(addresses.get(0));
  }

  /** Tries each address once, and with the first that answers starts the peer's threads. */
  void start() {
    StringJoiner faults = new StringJoiner(", nor to ", "cannot connect to ", "");
    for (index = 0; index < addresses.size(); index++) {
      String fault = dial(false);
      if (fault == null) {
        reader.start();
        Threads.create("writer", true, sender::run).start();
        dispatcher.start();
        return;
      }
      faults.add("a broker at " + addresses.get(index) + " (" + fault + ")");
    }
    throw new SluiceException(faults.toString());
  }

  /** Drops the connection for good. The session has ended. */
  void stop() {
    connection.close();
    reader.interrupt();
  }

  private void run() {
    String reason = "the peer's reader thread has failed";
    try {
      reason = stayConnected();
    } catch (InterruptedException e) {
      reason = "the peer's reader thread was interrupted";
    } finally {
      connection.close();
      shared.end(reason);
      shared.run(() -> sender.use(null));
    }
  }

  /** Returns why there will be no more connections. */
  private String stayConnected() throws InterruptedException {
    while (true) {
      long sinceNanos = System.nanoTime();
      String fault = read();
      if (System.nanoTime() - sinceNanos > MAX_PAUSE_NANOS) {
        pauseNanos = MIN_PAUSE_NANOS;
      }
      if (!options.giveUpAfter.isZero()) {
        tell(Kind.DISCONNECTED, fault);
      }
      fault = redial(fault);
      if (fault != null) {
        return tell(Kind.GAVE_UP, fault).toString();
      }
    }
  }

  /** Feeds the session until the connection fails, and returns why it did. */
  private String read() {
    Connection from = connection;
    try {
      while (true) {
        Message message = from.read();
        shared.lock();
        try {
          shared.session.message(message);
          shared.room.signalAll();
        } finally {
          shared.unlock();
        }
      }
    } catch (IOException | ProtocolFault e) {
      return describe(e);
    } finally {
      from.close();
      shared.run(
          () -> {
            shared.session.disconnected();
            sender.use(null);
          });
    }
  }

  /** Returns null once connected, or the last fault when it is time to give up. */
  private @Nullable String redial(String cause) throws InterruptedException {
    Deadline deadline = Deadline.in(options.giveUpAfter);
    mismatched.clear();
    String fault = cause;
    int home = index;
    for (int tries = 0; fault != null && !hasEnded(); tries++) {
      long leftNanos = deadline.leftNanos();
      if (leftNanos <= 0) {
        break;
      }
      boolean stays = shared.get(() -> shared.session.holdsOut() && !shared.session.isAtSite());
      if (stays || tries % addresses.size() == 0) {
        long jittered = ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos);
        NANOSECONDS.sleep(Math.min(jittered, leftNanos));
        pauseNanos = Math.min(2 * pauseNanos, MAX_PAUSE_NANOS);
      }
      if (!stays) {
        index = (index + 1) % addresses.size();
      }
      fault = dial(index != home);
      if (stays ? mismatched.get(index) : mismatched.cardinality() == addresses.size()) {
        break;
      }
    }
    return fault;
  }

  /**
   * Connects the session to the address in turn. Returns null, or why it could not.
   *
   * @param choosy whether to pass over a broker that knows nothing of the batches in flight
   */
  private @Nullable String dial(boolean choosy) {
    Connection next = new Connection(addresses.get(index));
    connection = next;
    mismatched.clear(index);
    if (hasEnded()) {
      next.close();
    }
    try {
      Hello hello = next.open(options.connectTimeout, options.login);
      if (choosy && shared.get(() -> shared.session.holdsOutAgainst(hello))) {
        throw new IOException("it is not of the site that has the unacknowledged readings");
      }
      shared.run(
          () -> {
            if (!shared.hasEnded()) {
              sender.use(next);
              shared.session.connected(hello, shared.outgoing::add);
              shared.room.signalAll();
            }
          });
      tell(Kind.CONNECTED, hello.getName());
      return null;
    } catch (IOException e) {
      next.close();
      mismatched.set(index, e instanceof Mismatch);
      String fault = describe(e);
      Threads.LOG.log(Level.DEBUG, () -> "cannot connect to " + next.address() + ": " + fault);
      return fault;
    }
  }

  private boolean hasEnded() {
    return shared.get(shared::hasEnded);
  }

  private static String describe(Exception fault) {
    return Objects.requireNonNullElse(fault.getMessage(), fault.toString());
  }

  private ConnectionEvent tell(Kind kind, String detail) {
    ConnectionEvent event = new ConnectionEvent(kind, connection.address().toString(), detail);
    if (!hasEnded()) {
      dispatcher.post(() -> options.onConnection.accept(event));
    }
    return event;
  }
}
