/**
 * The protocol: its messages, framing and the batch codec. The classes that Protocol Buffers
 * generates are in {@code dev.sluice.proto.wire}.
 */
@NullMarked
package dev.sluice.proto;

import org.jspecify.annotations.NullMarked;
