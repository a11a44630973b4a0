package dev.collectives.app.typed;

import dev.collectives.ReduceOp;

/** The operators that apply to plain numbers. */
enum NumberOperator {
    SUM(ReduceOp.SUM),
    PROD(ReduceOp.PROD),
    MIN(ReduceOp.MIN),
    MAX(ReduceOp.MAX),
    AVG(ReduceOp.AVG),
    LAND(ReduceOp.LAND),
    LOR(ReduceOp.LOR),
    LXOR(ReduceOp.LXOR),
    BAND(ReduceOp.BAND),
    BOR(ReduceOp.BOR),
    BXOR(ReduceOp.BXOR);

    @SuppressWarnings("ImmutableEnumChecker") // A built-in operator is immutable.
    final ReduceOp op;

    NumberOperator(ReduceOp op) {
        this.op = op;
    }
}
