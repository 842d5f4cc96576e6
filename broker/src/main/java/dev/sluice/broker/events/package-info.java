/** The stream {@code _events}, in which a broker records what its operator should know. */
@NullMarked
package dev.sluice.broker.events;

import org.jspecify.annotations.NullMarked;
