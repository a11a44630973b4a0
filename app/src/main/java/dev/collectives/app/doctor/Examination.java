package dev.collectives.app.doctor;

import dev.collectives.internal.tooling.Check;
import java.util.List;

/**
 * The outcomes of one process's checks. The class must keep its name and package: {@code objects().allGather} puts them
 * into the call's signature, which nodes of different releases compare.
 */
record Examination(String process, List<Check> checks) {}
