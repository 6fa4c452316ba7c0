package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.stream.IntStream;

/** Buckets and packs. */
class TrainingTest extends ScopedTest {
    private static final int[] LENGTHS = new Random(0).ints(300, 1, 60).toArray();

    private static Buckets.Builder options(int rank) {
        return Buckets.builder(256).shuffle(true).seed(7).maxRows(6).multipleOf(8).rank(rank, 3);
    }

    private static List<List<Integer>> epochOf(Buckets buckets) {
        List<List<Integer>> groups = new ArrayList<>();
        buckets.forEach(rows -> groups.add(Arrays.stream(rows).boxed().toList()));
        return groups;
    }

    @Test
    void ranksShareEveryRowOutInEquallyManySteps() {
        List<Integer> seen = new ArrayList<>();
        for (int rank = 0; rank < 3; rank++) {
            Buckets buckets = options(rank).of(LENGTHS);
            List<List<Integer>> groups = epochOf(buckets);
            assertEquals(options(0).of(LENGTHS).size(), groups.size());
            for (List<Integer> group : groups) {
                int longest = group.stream().mapToInt(row -> LENGTHS[row]).max().orElse(0);
                assertTrue(group.size() <= 6 && group.size() * (longest + 7 & -8) <= 256);
                seen.addAll(group);
            }
            assertNotEquals(groups, epochOf(buckets));
            assertEquals(groups, epochOf(buckets.setEpoch(0)));
        }
        seen.sort(null);
        assertEquals(IntStream.range(0, 300).boxed().toList(), seen);
    }

    @Test
    void aResumedRunGoesOnAfterTheLastGroupThatWasTaken() {
        Buckets whole = options(1).of(LENGTHS).setEpoch(1);
        List<List<Integer>> second = epochOf(whole);
        List<List<Integer>> third = epochOf(whole);
        for (int taken : new int[] {0, 4, second.size()}) {
            Buckets first = options(1).of(LENGTHS).setEpoch(1);
            Iterator<int[]> steps = first.iterator();
            for (int step = 0; step < taken; step++) {
                steps.next();
            }
            assertTrue(taken == second.size() || steps.hasNext());
            Buckets resumed = options(1).of(LENGTHS).loadStateDict(first.stateDict());
            assertEquals(second.subList(taken, second.size()), epochOf(resumed));
            assertEquals(third, epochOf(resumed));
        }
        Map<String, Long> state = whole.stateDict();
        Buckets other = Buckets.builder(512).of(LENGTHS);
        assertRefused(
                IllegalArgumentException.class, "worldSize", () -> other.loadStateDict(state));
        assertThrows(
                NoSuchElementException.class, Buckets.builder(1).of(new int[0]).iterator()::next);
    }

    @Test
    void aPackKeepsItsRowsApart() {
        Pack pack = Pack.of(new int[][] {{1}, {2, 3, 4}, {5, 6}, {7, 8}}, 3, -1, DType.INT64);
        assertEquals(List.of(3L, DType.INT64), List.of(pack.size(), pack.dtype()));
        assertHolds("[[2, 3, 4], [5, 6, 1], [7, 8, -1]]", pack.values());
        assertHolds("[0, 3, 5, 6, 8, 9]", pack.cuSeqlens());
        assertHolds("[7, 8]", pack.get(-1));
        assertHolds("[[2, 2, 0]]", pack.slice(1, 2).segments());
        Pack chosen = pack.select(new int[] {1});
        assertHolds("[[[[1, 0, 0], [1, 1, 0], [0, 0, 1]]]]", chosen.mask(true, DType.INT32));
        assertHolds("[true, true, false]", chosen.mask(false).get(0, 0, 0));
    }
}
