package dev.sluice.benchmarks;

import java.util.List;

/**
 * What one benchmark's run came to.
 *
 * @param finished false if it broke down, and so may lack some of its verdicts
 */
record Result(String name, List<Verdict> verdicts, boolean finished) {}
