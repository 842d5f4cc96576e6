package dev.sluice.broker.operator;

import dev.sluice.broker.edge.Context;
import dev.sluice.broker.log.Log;
import dev.sluice.broker.routing.Questions;
import dev.sluice.broker.routing.Topology;
import dev.sluice.broker.sharing.Sharing;

/** What a kind of operator has of its broker, both for subscribers here and for those elsewhere. */
public record Services(
    Context context,
    Topology topology,
    Questions questions,
    Sharing sharing,
    Log log,
    Scratch scratch) {}
