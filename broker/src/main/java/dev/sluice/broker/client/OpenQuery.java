package dev.sluice.broker.client;

/** One query of a part: its number on the connection, and its id in the stream's index. */
record OpenQuery(Part part, int number, int indexId, Projection projection, Compiled.Item item) {}
