package dev.sluice.broker.border;

/** An edge has done what no honest one does. The message says what, as in "opened a flow". */
final class Overstep extends Exception {
  private static final long serialVersionUID = 1;

  Overstep(String deed) {
    super(deed, null, false, false);
  }

  /** Throws unless an edge has kept to a rule. */
  static void unless(boolean kept, String deed) throws Overstep {
    if (!kept) {
      throw new Overstep(deed);
    }
  }
}
