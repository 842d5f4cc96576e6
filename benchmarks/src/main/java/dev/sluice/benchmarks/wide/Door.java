package dev.sluice.benchmarks.wide;

import java.util.List;

/** One interface of one broker, used as a user would use it. */
interface Door {
  /** Holds a publisher back between its readings. */
  interface Pace {
    /** Returns when the next may go, after so many. */
    void after(int readings) throws InterruptedException;
  }

  /** The interfaces. */
  enum Kind {
    SDK("SDK"),
    COMMAND("command line"),
    HTTP("HTTP"),
    MQTT("MQTT");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    /** Returns what SQL calls the readings that are published this way under a name. */
    String source(String name) {
      return this == MQTT ? "'" + name + "'" : name;
    }

    @Override
    public String toString() {
      return label;
    }
  }

  /** Publishes each load under its name after a prefix, and returns when all is acknowledged. */
  void publish(String prefix, List<Load> loads) throws Exception;

  /** Publishes a load one reading at a time. */
  void trickle(String prefix, Load load, Pace pace) throws Exception;

  /** Opens queries from now on, and returns once they are in force. */
  AutoCloseable subscribe(List<String> queries, Answer answer) throws Exception;

  /** Opens a query over all that is stored. */
  AutoCloseable replay(String query, Answer answer) throws Exception;
}
