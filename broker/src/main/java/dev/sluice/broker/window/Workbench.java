package dev.sluice.broker.window;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.operator.Host;
import dev.sluice.broker.operator.Strand;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.window.exchange.Exchange;
import dev.sluice.broker.window.exchange.Panes;
import dev.sluice.broker.window.partial.Grid;
import dev.sluice.broker.window.partial.Table;
import dev.sluice.broker.window.partial.Tables;

/** What the parts of one window operator share. */
record Workbench(
    Host host,
    Context context,
    Topology topology,
    Exchange exchange,
    Panes panes,
    Grid windows,
    Strand strand,
    Tables tables) {
  /** Has the strand move all that one table holds to another. */
  void pour(Table from, Table into) {
    strand.submit(
        () -> {
          into.absorb(from);
          return true;
        },
        done -> {});
  }
}
