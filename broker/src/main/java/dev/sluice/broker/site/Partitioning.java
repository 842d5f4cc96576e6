package dev.sluice.broker.site;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.sluice.proto.Address;
import dev.sluice.proto.wire.Membership;

/**
 * A site's id, and how many partitions it has. Neither ever changes, since only the partition that
 * a batch first went to can tell whether its retry is stored.
 */
public record Partitioning(long site, int count) {
  /** Returns the partition that stores a publisher's readings. */
  public int partitionOf(long publisher) {
    return Math.floorMod(publisher, count);
  }

  /** Returns the id by which the network knows a partition. */
  public long brokerId(int partition) {
    return Hashing.xxh3_64().hashLongIntToLong(site, partition) | 1;
  }

  /** Returns the id by which the network knows the gateway at an address. */
  long gatewayId(Address address) {
    return Hashing.xxh3_64().hashStream().putLong(site).putString(address.toString()).getAsLong()
        | 1;
  }

  Membership as(Membership.Role role) {
    return Membership.newBuilder().setSite(site).setRole(role).build();
  }
}
