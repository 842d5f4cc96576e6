/**
 * Keeps a site's logs in Apache Kafka, which does the replication, the membership and the failover.
 *
 * <pre>
 * topic                    holds
 * sluice-SITE-charter      the format's version, and the numbers of partitions and of replicas
 * sluice-SITE-state        compacted: each partition's origins, sequence numbers and catalog
 * sluice-SITE-STREAM-HASH  one stream; each partition is an origin
 * </pre>
 *
 * <p>The consumer group {@code sluice-SITE} deals the partitions to the site's brokers. A round of
 * writes is one transaction, under the partition's transactional id, which fences its former
 * holder. Classes here block and own threads. None of Kafka's is loaded unless a site is started.
 */
@NullMarked
package dev.sluice.broker.kafka;

import org.jspecify.annotations.NullMarked;
