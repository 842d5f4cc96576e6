package dev.sluice.broker.mqtt.store;

/** One record that changes often, and that is kept only while it is worth keeping. */
public final class Memo {
  private final Saver saver;
  private final String key;
  private final Saver.Content content;
  private boolean kept;

  /** Makes one that is on disk already if it is {@code kept}, and otherwise is not saved. */
  public Memo(Saver saver, String key, Saver.Content content, boolean kept) {
    this.saver = saver;
    this.key = key;
    this.content = content;
    this.kept = kept;
  }

  /** Starts to keep it, or removes it from the disk. */
  public void setKept(boolean keep) {
    if (keep && !kept) {
      saver.soon(key, content);
    } else if (kept && !keep) {
      saver.remove(key);
    }
    kept = keep;
  }

  /** It has changed in a way that the log cannot tell. Returns the {@link Saver}'s ticket. */
  public long soon() {
    return kept ? saver.soon(key, content) : Saver.NO_TICKET;
  }

  /** It has changed in a way that a crash may undo. */
  public void later() {
    if (kept) {
      saver.later(key, content);
    }
  }
}
