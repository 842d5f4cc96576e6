/** Short programs on the SDK. Each plays both the sensors at a site and the reader elsewhere. */
@NullMarked
package dev.sluice.examples;

import org.jspecify.annotations.NullMarked;
