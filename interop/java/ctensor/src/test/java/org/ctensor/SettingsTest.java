package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** The methods that are written by hand and make no tensor from data. */
class SettingsTest extends ScopedTest {
    @Test
    void theThreadCountIsSetForTheProcess() {
        int before = Tensor.getNumThreads();
        try {
            Tensor.setNumThreads(3);
            assertRefused(IllegalArgumentException.class, "from 1", () -> Tensor.setNumThreads(0));
            assertEquals(3, Tensor.getNumThreads());
        } finally {
            Tensor.setNumThreads(before);
        }
    }

    @Test
    void dtypesTellTheirLimits() {
        assertEquals(new Finfo(-65504, 65504, 0x1p-10, 0x1p-14), Finfo.of(DType.FLOAT16));
        assertEquals(new Iinfo(-128, 127), Iinfo.of(DType.INT8));
        assertEquals(new Iinfo(0, -1), Iinfo.of(DType.UINT64));
    }

    @Test
    void padSequencePutsTimeFirst() {
        Tensor padded = Batch.padSequence(new long[][] {{1, 2}, {3}}, false, 9);
        assertTrue(padded.equal(Tensor.of(new long[][] {{1, 3}, {2, 9}})));
    }

    @Test
    void dtypesCombineAsInPython() {
        assertEquals(DType.INT16, Tensor.promoteTypes(DType.UINT8, DType.INT8));
        assertEquals(DType.INT32, Tensor.resultType(Tensor.of(new int[1]), Tensor.of(1L)));
        assertTrue(Tensor.canCast(DType.INT64, DType.FLOAT16));
        assertFalse(Tensor.canCast(DType.FLOAT16, DType.INT64));
    }

    @Test
    void aGeneratorGoesBackToASavedPlace() {
        Generator generator = Generator.seeded(7);
        assertEquals(7, generator.initialSeed());
        Tensor state = generator.getState();
        Tensor first = Tensor.randperm(50, generator);
        assertFalse(first.equal(Tensor.randperm(50, generator)));
        assertTrue(first.equal(Tensor.randperm(50, generator.setState(state))));
    }

    @Test
    void aSeedThatTheSystemPicksRepeatsItsStream() {
        Generator generator = Generator.seeded(7);
        for (int tries = 0; tries < 20; tries++) {
            Generator twin = Generator.seeded(generator.seed());
            assertTrue(Tensor.randperm(50, generator).equal(Tensor.randperm(50, twin)));
        }
    }
}
