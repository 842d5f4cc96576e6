/**
 * What both ends of a TLS connection must agree on: how credentials are written down, what a
 * certificate claims, and whose certificates count. It needs only the JDK.
 */
@NullMarked
package dev.sluice.proto.tls;

import org.jspecify.annotations.NullMarked;
