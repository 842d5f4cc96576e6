/**
 * Packets over TCP and WebSocket. Everything here runs on a socket's thread unless it says
 * otherwise.
 */
@NullMarked
package dev.sluice.broker.mqtt.socket;

import org.jspecify.annotations.NullMarked;
