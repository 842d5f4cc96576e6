/**
 * A broker's credentials on disk. {@link dev.sluice.broker.trust.Credentials} reads the folder, and
 * {@link dev.sluice.broker.trust.Keeper} keeps the gate and TLS in step with it.
 */
@NullMarked
package dev.sluice.broker.trust;

import org.jspecify.annotations.NullMarked;
