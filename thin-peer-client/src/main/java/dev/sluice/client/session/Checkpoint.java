package dev.sluice.client.session;

import dev.sluice.proto.wire.OperatorCursor;

/** Where a query with an operator stands: at its last checkpoint, and so many rows after it. */
final class Checkpoint extends Standing<OperatorCursor> {
  private OperatorCursor received = OperatorCursor.getDefaultInstance();

  static OperatorCursor after(OperatorCursor cursor, int rows) {
    return cursor.toBuilder().setRows(cursor.getRows() + rows).build();
  }

  @Override
  OperatorCursor received() {
    return received;
  }

  void moveTo(OperatorCursor cursor) {
    received = cursor;
  }
}
