/**
 * Who a client or a neighbour is, and what a client may do. A front door shows its {@link
 * dev.sluice.broker.access.Proof} to the {@link dev.sluice.broker.access.Gate}, and gets a {@link
 * dev.sluice.broker.access.Principal}. Nothing here knows of TLS or files, so it all runs in the
 * simulator.
 */
@NullMarked
package dev.sluice.broker.access;

import org.jspecify.annotations.NullMarked;
