/** What an operator asks of the network: statements, forgetting a broker, and cancelling. */
@NullMarked
package dev.sluice.broker.admin;

import org.jspecify.annotations.NullMarked;
