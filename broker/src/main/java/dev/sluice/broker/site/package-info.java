/**
 * A site of several brokers, apart from what stores its readings.
 *
 * <p>The site's readings are dealt into partitions. Each is a broker in its own right, with a
 * lasting id, a log and a core, and runs inside whichever process holds it. So when it moves, the
 * network sees a restart, which it survives already. A process's own core is a gateway: it has the
 * sockets, and forwards each publisher's batches to that publisher's partition.
 */
@NullMarked
package dev.sluice.broker.site;

import org.jspecify.annotations.NullMarked;
