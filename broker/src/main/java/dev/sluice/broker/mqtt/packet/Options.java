package dev.sluice.broker.mqtt.packet;

/**
 * How a client wants a filter's messages.
 *
 * @param qos the highest QoS to send them at
 * @param noLocal whether to leave out those that it published itself
 * @param retainAsPublished whether live messages keep their retain flag
 * @param id what to label them with, or 0
 */
public record Options(int qos, boolean noLocal, boolean retainAsPublished, int id) {}
