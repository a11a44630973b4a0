package dev.collectives.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.DataType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class PackersTest {
    static final List<DataType> WITH_VECTORS = List.of(DataType.BFLOAT16, DataType.INT8);

    private static final int UNITS = Packer.MAX_VALUES / Packer.UNIT_VALUES;
    private static final float[] EDGES = {
        0,
        -0f,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Float.MAX_VALUE,
        -Float.MAX_VALUE,
        Float.NEGATIVE_INFINITY,
        Float.intBitsToFloat(0x7FFF_FFFF),
        Float.intBitsToFloat(0x7F80_0001),
        Float.intBitsToFloat(0x3F80_8000),
        Float.intBitsToFloat(0x3F81_8000)
    };

    /** Each unit has a magnitude of its own, and some have a value at an edge. */
    private static float[] values(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] values = new float[Packer.MAX_VALUES];
        for (int unit = 0; unit < UNITS; unit++) {
            int exponent = random.nextInt(-140, 125);
            for (int i = 0; i < Packer.UNIT_VALUES; i++) {
                values[unit * Packer.UNIT_VALUES + i] = random.nextInt(100) == 0
                        ? EDGES[random.nextInt(EDGES.length)]
                        : Math.scalb((float) random.nextGaussian(), exponent);
            }
        }
        return values;
    }

    private static MemorySegment pack(Packer packer, float[] values) {
        int units = values.length / Packer.UNIT_VALUES;
        MemorySegment packed = Arena.ofAuto().allocate((long) units * packer.unitBytes());
        packer.pack(values, units, packed.address());
        return packed;
    }

    private static float[] unpack(Packer packer, MemorySegment packed) {
        float[] values = new float[Packer.MAX_VALUES];
        packer.unpack(packed.address(), (int) (packed.byteSize() / packer.unitBytes()), values);
        return values;
    }

    @ParameterizedTest
    @FieldSource("WITH_VECTORS")
    void vectorsGiveThePlainLoopsBits(DataType format) {
        Packer plain = Packers.of(format).plain;
        Packer vectors = Packers.of(format).vectors.load();
        for (int seed = 0; seed < 30; seed++) {
            MemorySegment packed = pack(plain, values(seed));

            assertThat(pack(vectors, values(seed)).mismatch(packed)).isEqualTo(-1);
            assertThat(MemorySegment.ofArray(unpack(vectors, packed))
                            .mismatch(MemorySegment.ofArray(unpack(plain, packed))))
                    .isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @FieldSource("WITH_VECTORS")
    void aValueIsFiniteAfterwardsIfAndOnlyIfItWasAndIsOffByHalfAStepAtMost(DataType format) {
        Packer packer = Packers.of(format).plain;
        for (int seed = 0; seed < 30; seed++) {
            float[] values = values(seed);
            float[] rounded = unpack(packer, pack(packer, values));
            for (int i = 0; i < values.length; i++) {
                assertThat(Float.isFinite(rounded[i])).isEqualTo(Float.isFinite(values[i]));
                if (Float.isFinite(values[i])) {
                    double halfStep = format.equals(DataType.INT8)
                            ? largestOfUnit(values, i) / 253.9
                            : Math.abs(values[i]) / 255.0;
                    assertThat(Math.abs((double) rounded[i] - values[i]))
                            .isLessThanOrEqualTo(Math.max(halfStep, Float.MIN_NORMAL));
                }
            }
        }
    }

    private static double largestOfUnit(float[] values, int index) {
        double largest = 0;
        for (int i = 0; i < Packer.UNIT_VALUES; i++) {
            float value = values[(index & -Packer.UNIT_VALUES) + i];
            largest = Float.isFinite(value) ? Math.max(largest, Math.abs(value)) : largest;
        }
        return largest;
    }

    @Test
    void theLayoutsAreThoseOfTheWire() {
        float[] unit = new float[Packer.UNIT_VALUES];
        unit[0] = 127;
        unit[1] = 2.5f;
        unit[16] = -1;
        unit[32] = Float.NaN;

        assertThat(hex(DataType.BFLOAT16, unit)).hasSize(256).startsWith("fe42c07f20400000");
        assertThat(hex(DataType.FLOAT16, unit)).hasSize(256).startsWith("f05700410000");
        assertThat(hex(DataType.INT8, unit))
                .hasSize(136)
                .startsWith("7fff800002000000")
                .endsWith("000080bf");
    }

    private static String hex(DataType format, float[] unit) {
        return HexFormat.of().formatHex(pack(Packers.of(format).plain, unit).toArray(ValueLayout.JAVA_BYTE));
    }
}
