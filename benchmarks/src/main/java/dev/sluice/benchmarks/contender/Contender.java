package dev.sluice.benchmarks.contender;

import dev.sluice.benchmarks.rig.Filter;
import dev.sluice.benchmarks.rig.Ledger;
import dev.sluice.benchmarks.rig.Rig;
import dev.sluice.benchmarks.rig.Sample;
import java.util.List;

/** A running system that carries one stream of readings. Its rig ends it. */
public interface Contender {
  /** Opens a connection that enters the filters' rows in a ledger, and returns once it would. */
  void subscribe(List<Filter> filters, Ledger ledger) throws Exception;

  /** Turns readings into this system's messages, ahead of any timing. */
  Feed prepare(List<Sample> samples) throws Exception;

  /** Publishes prepared readings, one call for each. */
  interface Feed {
    /** Hands a reading to the client, which may wait for room but not for an acknowledgement. */
    void publish(int index) throws Exception;

    /** Returns once the server has taken all that was published. */
    void flush() throws Exception;

    /** Publishes the readings from one index up to another, as fast as the client takes them. */
    default void publishAll(int from, int to) throws Exception {
      for (int index = from; index < to; index++) {
        publish(index);
      }
    }
  }

  /** Starts a system's servers. */
  interface Starter<C extends Contender> {
    /** Returns once they take clients. */
    C start(Rig rig) throws Exception;
  }
}
