/**
 * HTTP itself, on Netty: connections and their ceilings, who may ask, bodies, routes and problems.
 *
 * <p>A request is read and admitted on its channel's thread. Once it is whole, its {@link
 * dev.sluice.broker.http.server.Route} gets it on the core's loop.
 */
@NullMarked
package dev.sluice.broker.http.server;

import org.jspecify.annotations.NullMarked;
