package dev.sluice.broker.catalog;

/** A reading breaks its stream's definition. The message is for its publisher. */
public final class BadReading extends Exception {
  private final int row;

  BadReading(int row, String reason) {
    super(reason, null, false, false);
    this.row = row;
  }

  /** Returns its row in its batch, from 0. */
  public int row() {
    return row;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
