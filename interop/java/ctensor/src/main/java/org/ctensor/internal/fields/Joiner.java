package org.ctensor.internal.fields;

import org.ctensor.DType;
import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.fields.Settings.Plan;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Content;
import org.ctensor.internal.pack.Dialect;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Padding;
import org.ctensor.internal.pack.RecordWriter;
import org.ctensor.internal.pack.Sources;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;

/** Joins each column of some samples, as its plan says. */
public final class Joiner {
    /**
     * A field's objects, or else the handle of its batch or tensor, which the receiver releases.
     */
    public record Joined(String name, List<Object> objects, long handle, boolean isBatch) {}

    private final Sources sources;
    private final Samples samples;
    private final List<Joined> joined = new ArrayList<>();

    private Joiner(Object samples, Sources sources) {
        this.sources = sources;
        this.samples = new Samples(samples, sources);
    }

    public static List<Joined> join(Object samples, Settings settings) {
        try (Sources sources = new Sources(null, Dialect.JAVA)) {
            Joiner joiner = new Joiner(samples, sources);
            try {
                if (settings.valueOf("pack") == null) {
                    joiner.pad(joiner.plans(settings));
                } else {
                    joiner.pack(settings);
                }
                return joiner.joined;
            } catch (RuntimeException | Error failure) {
                joiner.joined.forEach(field -> Table.release(field.handle()));
                throw failure;
            }
        }
    }

    /** Only the core knows the dtype of some columns, and it is asked only where that matters. */
    private List<Plan> plans(Settings settings) {
        List<Plan> plans = settings.plansFor(samples.columns);
        boolean hasLearned = false;
        for (int i = 0; i < samples.columns.size() && samples.count < 0; i++) {
            Column column = samples.columns.get(i);
            if (plans.get(i).needsData() && !(column.data() instanceof Object[])) {
                sources.aimAt(plans.get(i).nullValue(), null);
                long tensor = valuesOf(column);
                Info info = Info.of(sources.own(tensor).value());
                column.content = new Content(true, info.dtype(), info.rank() - 1);
                hasLearned = true;
            }
        }
        return hasLearned ? settings.plansFor(samples.columns) : plans;
    }

    private long valuesOf(Column column) {
        try {
            return column.isScalars()
                    ? Packer.dense(column.data(), null, sources, null)
                    : Table.values(
                            sources.own(Packer.padded(column.data(), null, sources)).value());
        } catch (IllegalArgumentException failure) {
            throw placed(failure, column.name);
        }
    }

    private void pad(List<Plan> plans) {
        List<Column> columns = samples.columns;
        RecordWriter writer = new RecordWriter();
        try {
            RecordWriter.Lane[] lanes = new RecordWriter.Lane[columns.size()];
            for (int i = 0; i < lanes.length; i++) {
                lanes[i] = laneFor(columns.get(i), plans.get(i), writer);
            }
            writer.write();
            for (int i = 0; i < lanes.length; i++) {
                add(columns.get(i), plans.get(i), lanes[i] == null ? 0 : lanes[i].take());
            }
        } finally {
            writer.close();
        }
        if (samples.count < 0) {
            requireEqualSizes();
        }
        for (Plan added : plans.subList(columns.size(), plans.size())) {
            addMaskOrLengths(added, plans.get(added.source()), columns.get(added.source()));
        }
    }

    private static RecordWriter.Lane laneFor(Column column, Plan plan, RecordWriter writer) {
        try {
            return column.member == null || (plan.itemShape() != null && !column.isScalars())
                    ? null
                    : writer.add(column.member.accessor(), column.owners, plan.padding());
        } catch (IllegalArgumentException failure) {
            throw placed(failure, column.name);
        }
    }

    /** Takes over what a lane wrote of the column, if anything. */
    private void add(Column column, Plan plan, long written) {
        if (column.isList()) {
            addList(column);
            return;
        }
        try {
            long handle =
                    column.isScalars()
                            ? scalars(column, plan, written)
                            : written != 0 ? written : batch(column, plan);
            joined.add(new Joined(column.name, null, handle, !column.isScalars()));
            if (plan.ifPadded() != null && !isFull(handle)) {
                throw Errors.value(plan.ifPadded());
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException failure) {
            throw placed(failure, column.name);
        }
    }

    private void addList(Column column) {
        List<Object> objects =
                Collections.unmodifiableList(Arrays.asList((Object[]) column.data()));
        joined.add(new Joined(column.name, objects, 0, false));
    }

    private long batch(Column column, Plan plan) {
        sources.aimAt(plan.nullValue(), plan.itemShape());
        return Packer.padded(column.data(), paddingFor(column, plan), sources);
    }

    /** A field with no element keeps its declared dtype, so that all its batches have the same. */
    private static Padding paddingFor(Column column, Plan plan) {
        Padding padding = plan.padding();
        if (padding.dtype != null || padding.out != null || !column.isEmpty) {
            return padding;
        }
        DType declared = column.content.dtype();
        DType dtype = declared != null ? declared : plan.emptyDtype();
        return dtype == null ? padding : padding.with(dtype);
    }

    private long scalars(Column column, Plan plan, long written) {
        Padding padding = paddingFor(column, plan);
        if (written != 0
                && padding.out == null
                && (padding.dtype == null || padding.dtype == column.content.dtype())) {
            return written;
        }
        Handle uncast = written == 0 ? null : sources.own(written);
        DType dtype = padding.dtype;
        Info out = padding.out == null ? null : Info.of(Lease.handleOf(padding.out));
        if (out != null && dtype != null && dtype != out.dtype()) {
            throw new IllegalArgumentException(
                    "dtype is " + dtype + ", but out has " + out.dtype());
        }
        dtype = out == null ? dtype : out.dtype();
        sources.aimAt(plan.nullValue(), null);
        long tensor = Packer.dense(uncast == null ? column.data() : uncast, dtype, sources, null);
        return out == null ? tensor : into(padding, tensor);
    }

    /** Releases the tensor, and gives a handle of {@code out}. */
    private long into(Padding padding, long tensor) {
        long[] shape = Info.of(sources.own(tensor).value()).shape();
        long[] room = Info.of(Lease.handleOf(padding.out)).shape();
        if (!Arrays.equals(shape, room)) {
            throw new ShapeException(
                    "out has shape %s, but the samples need %s"
                            .formatted(Arrays.toString(room), Arrays.toString(shape)));
        }
        return Core.handle("Tensor.copy_", padding.out, new Handle(tensor));
    }

    private boolean isFull(long batch) {
        int rank = Info.of(sources.own(Table.values(batch)).value()).rank();
        Handle mask = sources.own(Table.mask(batch, rank, DType.BOOL.ordinal()));
        return (Boolean) Core.value("Tensor.item", sources.own(Core.handle("Tensor.all", mask)));
    }

    private void addMaskOrLengths(Plan added, Plan ofSource, Column source) {
        Handle batch = new Handle(joined.get(added.source()).handle());
        if (ofSource.padding().dim == null && source.content.rank() != 1) {
            Core.run("host.require_uneven_dim", batch, source.name);
        }
        DType dtype = added.padding().dtypeOfResult();
        long tensor;
        if (added.kind().equals("mask")) {
            tensor = Table.mask(batch.value(), 0, (dtype == null ? DType.BOOL : dtype).ordinal());
        } else {
            tensor = Core.handle("tensor", sources.own(Core.handle("Batch.lengths", batch)), dtype);
        }
        if (added.padding().out != null) {
            tensor = into(added.padding(), tensor);
        }
        joined.add(new Joined(added.name(), null, tensor, false));
    }

    private void requireEqualSizes() {
        for (Joined field : joined) {
            if (sizeOf(field) != sizeOf(joined.get(0))) {
                throw Errors.value(
                        "samples.%s has %d rows, but samples.%s has %d"
                                .formatted(
                                        field.name(),
                                        sizeOf(field),
                                        joined.get(0).name(),
                                        sizeOf(joined.get(0))));
            }
        }
    }

    private static long sizeOf(Joined field) {
        if (field.isBatch()) {
            return (Long) Core.value("Batch.__len__", new Handle(field.handle()));
        }
        return field.objects() != null ? field.objects().size() : Info.of(field.handle()).size(0);
    }

    private void pack(Settings settings) {
        List<Plan> plans = settings.plansFor(samples.columns);
        Map<String, Object> columns = new LinkedHashMap<>();
        for (int i = 0; i < samples.columns.size(); i++) {
            Column column = samples.columns.get(i);
            Plan plan = plans.get(i);
            if (column.isList()) {
                continue;
            }
            sources.aimAt(plan.nullValue(), column.isScalars() ? null : plan.itemShape());
            DType dtype = column.isEmpty ? paddingFor(column, plan).dtype : null;
            try {
                long handle =
                        column.isScalars()
                                ? Packer.dense(column.data(), dtype, sources, null)
                                : Packer.ragged(column.data(), dtype, sources);
                columns.put(column.name, sources.own(handle));
            } catch (IllegalArgumentException failure) {
                throw placed(failure, column.name);
            }
        }
        Object packed =
                Core.value(
                        "host.pack_fields",
                        columns,
                        settings.ofFields(),
                        settings.valueOf("pack"),
                        settings.valueOf("causal"),
                        !Boolean.FALSE.equals(settings.valueOf("square_mask")));
        ((Map<?, ?>) packed)
                .forEach(
                        (name, tensor) ->
                                joined.add(
                                        new Joined(
                                                (String) name,
                                                null,
                                                ((Handle) tensor).value(),
                                                false)));
        samples.columns.stream().filter(Column::isList).forEach(this::addList);
    }

    /** The packer and the core speak of "data", which is one field of the samples. */
    private static RuntimeException placed(RuntimeException failure, String name) {
        String message = String.valueOf(failure.getMessage());
        String field = Matcher.quoteReplacement("." + name);
        String named = message.replaceAll("\\bdata(\\[\\d+])", "samples$1" + field);
        if (!named.contains("samples[")) {
            named = "samples[:]." + name + ": " + named;
        }
        RuntimeException placed =
                failure instanceof IndexOutOfBoundsException
                        ? new IndexOutOfBoundsException(named)
                        : (RuntimeException) Errors.of(Errors.statusOf(failure), named);
        placed.initCause(failure);
        return placed;
    }
}
