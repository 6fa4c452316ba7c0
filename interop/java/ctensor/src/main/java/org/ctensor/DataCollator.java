package org.ctensor;

import org.ctensor.internal.call.Values;
import org.ctensor.internal.fields.Joiner;
import org.ctensor.internal.fields.Settings;

import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;

/**
 * The options of {@link Fields#of}, for all fields or for one. Each method gives a new collator, so
 * threads may share one.
 *
 * <pre>{@code
 * DataCollator collator = DataCollator.create().padValue(2).maskOf("attentionMask", "inputIds");
 * Fields inputs = collator.collate(requests);
 * }</pre>
 *
 * <p>An option for a nested record holds for all fields in it. A name of no field is refused.
 */
public final class DataCollator implements Serializable {
    private static final long serialVersionUID = 1;
    private static final DataCollator PLAIN = new DataCollator(Settings.NONE);

    private final Settings settings;

    private DataCollator(Settings settings) {
        this.settings = settings;
    }

    /** A collator with every default. */
    public static DataCollator create() {
        return PLAIN;
    }

    /** Copies and joins any samples that {@link Fields#of} takes, or the rows of other fields. */
    public Fields collate(Object samples) {
        return Fields.ofJoined(
                Joiner.join(samples instanceof Fields table ? table.columns() : samples, settings));
    }

    /** Casts the elements of every field; by default they keep their type. */
    public DataCollator dtype(DType dtype) {
        return with("dtype", null, dtype);
    }

    /** As {@link #dtype(DType)}, for one field. */
    public DataCollator dtype(String field, DType dtype) {
        return with("dtype", named(field), dtype);
    }

    /**
     * Sets the value of the padding; by default zero. Labels and masks keep their own, unless they
     * are named.
     */
    public DataCollator padValue(Number value) {
        return with("pad_value", null, Objects.requireNonNull(value, "value"));
    }

    /** As {@link #padValue(Number)}, for one field. */
    public DataCollator padValue(String field, Number value) {
        return with("pad_value", named(field), Objects.requireNonNull(value, "value"));
    }

    /** Stands for each null number, and makes a null row empty; by default both are refused. */
    public DataCollator nullValue(Number value) {
        return with("null_value", null, value);
    }

    /** As {@link #nullValue(Number)}, for one field. */
    public DataCollator nullValue(String field, Number value) {
        return with("null_value", named(field), value);
    }

    /** Fixes the length; by default it is that of the longest row. */
    public DataCollator length(int... length) {
        return with("length", null, oneOrAll(length));
    }

    /** As {@link #length(int...)}, for one field. */
    public DataCollator length(String field, int... length) {
        return with("length", named(field), oneOrAll(length));
    }

    /** Pads to the longest row, and at most to this length. */
    public DataCollator maxLength(int... length) {
        return with("max_length", null, oneOrAll(length));
    }

    /** As {@link #maxLength(int...)}, for one field. */
    public DataCollator maxLength(String field, int... length) {
        return with("max_length", named(field), oneOrAll(length));
    }

    /** Rounds the length up to a multiple. */
    public DataCollator multipleOf(int... multiple) {
        return with("multiple_of", null, oneOrAll(multiple));
    }

    /** As {@link #multipleOf(int...)}, for one field. */
    public DataCollator multipleOf(String field, int... multiple) {
        return with("multiple_of", named(field), oneOrAll(multiple));
    }

    /** Chooses the axes of the result that the lengths and sides concern; by default 1. */
    public DataCollator dim(int... dim) {
        return with("dim", null, oneOrAll(dim));
    }

    /** As {@link #dim(int...)}, for one field. */
    public DataCollator dim(String field, int... dim) {
        return with("dim", named(field), oneOrAll(dim));
    }

    /** Fixes the sizes of the axes after 1, as {@link Batch.Builder#itemShape} does. */
    public DataCollator itemShape(int... sizes) {
        return with("item_shape", null, Values.longs(sizes));
    }

    /** As {@link #itemShape(int...)}, for one field. */
    public DataCollator itemShape(String field, int... sizes) {
        return with("item_shape", named(field), Values.longs(sizes));
    }

    /** Chooses the end that is padded; by default the right. */
    public DataCollator side(Batch.Side side) {
        return with("side", null, nameOf(Objects.requireNonNull(side, "side")));
    }

    /** As {@link #side(Batch.Side)}, for one field. */
    public DataCollator side(String field, Batch.Side side) {
        return with("side", named(field), nameOf(Objects.requireNonNull(side, "side")));
    }

    /** Cuts this end off a row that is too long; by default such a row is refused. */
    public DataCollator truncate(Batch.Side side) {
        return with("truncate", null, nameOf(side));
    }

    /** As {@link #truncate(Batch.Side)}, for one field. */
    public DataCollator truncate(String field, Batch.Side side) {
        return with("truncate", named(field), nameOf(side));
    }

    /** Writes a field into a tensor, which fixes its shape and dtype. */
    public DataCollator out(String field, Tensor out) {
        return with("out", named(field), out);
    }

    /** Adds a field that is true where a field of arrays has data. Its own dtype may be set. */
    public DataCollator maskOf(String newField, String field) {
        return with("mask_of", named(newField), named(field));
    }

    /** Adds a field with the lengths of a field of arrays. */
    public DataCollator lengthsOf(String newField, String field) {
        return with("lengths_of", named(newField), named(field));
    }

    /**
     * Packs several samples into each row of this length, where they would be padded. It adds
     * position ids, and an attention mask that keeps the samples apart. {@link #causal} must be
     * set.
     */
    public DataCollator pack(int length) {
        return with("pack", null, length);
    }

    /** Says whether the model that takes packed samples looks only at earlier tokens. */
    public DataCollator causal(boolean causal) {
        return with("causal", null, causal);
    }

    /**
     * With false, packing leaves the attention mask out, for a model that reads the position ids.
     */
    public DataCollator squareMask(boolean squareMask) {
        return with("square_mask", null, squareMask);
    }

    private DataCollator with(String option, String field, Object value) {
        return new DataCollator(settings.with(option, field, value));
    }

    private static String named(String field) {
        return Objects.requireNonNull(field, "field");
    }

    private static String nameOf(Batch.Side side) {
        return side == null ? null : side.name().toLowerCase(Locale.ROOT);
    }

    private static Object oneOrAll(int[] numbers) {
        return numbers.length == 1 ? (Object) numbers[0] : Values.longs(numbers);
    }
}
