package dev.sluice.broker.mqtt.packet;

/** The versions of the protocol that are spoken. */
public enum Version {
  V3_1,
  V3_1_1,
  V5
}
