/* The cases of host.c for small tensors and batches, which are made without Python. */

static uint64_t draws = 1;

static int below(int limit) {
    draws = draws * 6364136223846793005u + 1442695040888963407u;
    return (draws >> 33) % limit;
}

#define ONE_OF(...) (ct_value[]){__VA_ARGS__}[below(sizeof((ct_value[]){__VA_ARGS__}) / sizeof(ct_value))]

static ct_value some_count(void) { return below(5) < 3 ? (ct_value)NONE : (ct_value)INT(below(14) - 1); }

static ct_padding some_padding(void) {
    ct_padding padding = {.dtype = below(2) ? (ct_value)NONE : (ct_value)DTYPE(0)};
    padding.dtype.integer = below(13);
    padding.pad_value = ONE_OF(NONE, INT(0), INT(1), INT(-1), INT(2), INT(300), INT(2049), INT(INT64_MAX), FLOAT(1),
                               FLOAT(-0.0), FLOAT(0.5), FLOAT(0.1), FLOAT(1e30), FLOAT(-INFINITY), FLOAT(NAN));
    padding.length = some_count();
    padding.max_length = some_count();
    padding.multiple_of = some_count();
    padding.side = below(3);
    padding.truncate = below(3);
    return padding;
}

/* All that Python can tell of a batch, save its elements. */
static void spell_out(ct_handle batch, char *text, size_t room) {
    OK(call("spell_out", ARGS(HANDLE(batch))));
    CHECK((size_t)result.count < room);
    memcpy(text, result.items, result.count);
    text[result.count] = '\0';
}

static ct_handle fill_in(ct_draft *draft) {
    for (int row = 0; row < draft->shape[0]; row++) draft->lengths[1][row] = row * draft->shape[1] / 2;
    OK(ct->finish_batch(draft, 0));
    return draft->rows;
}

static bool are_alike(ct_handle first, ct_handle second) {
    ct_info one, other;
    OK(ct->describe(first, &one));
    OK(ct->describe(second, &other));
    size_t axes = one.ndim * sizeof(int64_t);
    return one.dtype == other.dtype && one.ndim == other.ndim && !memcmp(one.shape, other.shape, axes) &&
           !memcmp(one.strides, other.strides, axes) && !memcmp(one.data, other.data, ct->storage_bytes(second));
}

/* A negative `dim` is left to Python's rules, which are the reference. */
static void case_bare_batches_follow_the_rules(void) {
    run_python("import ctensor\n"
               "def spell_out(batch):\n"
               "    values, (lengths, *later), *rest = batch._parts()\n"
               "    return repr((values.shape, lengths.tolist(), later, rest, batch.mask(2).tolist()))\n"
               "ctensor.spell_out = spell_out; ctensor.__all__ += ['spell_out']");
    int made_bare = 0;
    for (int round = 0; round < 20000; round++) {
        ct_outline outline = {.ndim = 2 + below(3), .dtype = below(13), .uneven_axes = 1 << 1};
        for (int axis = 0; axis < outline.ndim; axis++) outline.extents[axis] = axis == 1 ? below(12) : 1 + below(3);
        ct_padding padding = some_padding();
        ct_draft bare, ruled;
        ct_status status = ct->open_batch(&outline, &padding, &bare);
        padding.dim = (ct_value)INT(1 - outline.ndim);
        CHECK(status == ct->open_batch(&outline, &padding, &ruled));
        if (status != CT_OK) continue;
        CHECK(ruled.handle && bare.pad_element == ruled.pad_element && bare.cuts_left == ruled.cuts_left);
        CHECK(bare.pads_left == ruled.pads_left);
        if (bare.handle) {
            ct->release((ct_handle[]){bare.handle, ruled.handle}, 2);
            continue;
        }
        made_bare++;
        ct_handle made[6] = {fill_in(&bare), fill_in(&ruled)};
        ct_dtype of_mask = below(13);
        for (int each = 0; each < 2; each++) {
            OK(ct->values(made[each], &made[2 + each]));
            OK(ct->mask(made[each], 0, of_mask, &made[4 + each]));
        }
        int64_t line = ct->storage_bytes(made[3]) / bare.shape[0], item = line / bare.shape[1];
        for (int row = 0; row < bare.shape[0]; row++) {
            int64_t real = bare.lengths[1][row] * item, start = row * line + (bare.pads_left ? line - real : 0);
            memset((char *)bare.data + start, 1, real);
            memset((char *)ruled.data + start, 1, real);
        }
        CHECK(are_alike(made[2], made[3]) && are_alike(made[4], made[5]));
        char texts[2][2000];
        for (int each = 0; each < 2; each++) spell_out(made[each], texts[each], sizeof *texts);
        CHECK(strcmp(texts[0], texts[1]) == 0 && are_alike(made[2], made[3]));
        ct->release(made, 6);
    }
    CHECK(made_bare > 2000 && ct->live_handles() == 0 && ct->live_bytes() == 0);
}

/* [[7, 0, 0], [8, 9, 10]] */
static ct_handle tokens(void) {
    ct_draft draft;
    OK(ct->open_batch(&TOKENS, NULL, &draft));
    memcpy(draft.data, (int32_t[]){7, 0, 0, 8, 9, 10}, 6 * sizeof(int32_t));
    draft.lengths[1][0] = 1, draft.lengths[1][1] = 3;
    OK(ct->finish_batch(&draft, 0));
    return draft.rows;
}

static void case_values_outlive_their_batch(void) {
    for (int is_used = 0; is_used < 2; is_used++) {
        ct_handle batch = tokens(), values, again, mask;
        OK(ct->values(batch, &values));
        OK(ct->values(batch, &again));
        release(batch);
        FAILS(ct->mask(batch, 0, CT_BOOL, &mask), CT_CLOSED_ERROR, "closed");
        FAILS(ct->values(batch, &mask), CT_CLOSED_ERROR, "closed");
        if (is_used) {
            OK(call("Tensor.unsqueeze_", ARGS(HANDLE(again), INT(0))));
            release(result.handle);
        }
        release(again);
        ct_info info;
        OK(ct->describe(values, &info));
        CHECK(info.ndim == 2 + is_used && ct->live_bytes() == ct->storage_bytes(values));
        HOLDS(values, int32_t, 7, 0, 0, 8, 9, 10);
        release(values);
        CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
    }
}

static void *serve_a_request(void *unused) {
    ct_handle batch = tokens(), values, mask;
    OK(ct->values(batch, &values));
    OK(ct->mask(batch, 0, CT_INT64, &mask));
    HOLDS(values, int32_t, 7, 0, 0, 8, 9, 10);
    HOLDS(mask, int64_t, 1, 0, 0, 1, 1, 1);
    ct->release((ct_handle[]){batch, values, mask, grid()}, 4);
    return unused;
}

static void case_small_requests_need_no_gil(void) {
    PyGILState_STATE gil = PyGILState_Ensure();
    in_threads(4, serve_a_request);
    CHECK(thread_states() == 1 && ct->live_handles() == 0 && ct->live_bytes() == 0);
    PyGILState_Release(gil);
}

static void *use_or_replace_the_batch(void *role) {
    ct_function sum = find("Batch.sum", NULL);
    for (int i = 0; i < 5000; i++) {
        ct_handle batch = contested, values;
        ct_value sums;
        if ((intptr_t)role == 0) release(atomic_exchange(&contested, tokens()));
        if (ct->values(batch, &values) != CT_OK) continue;
        if (ct->call(sum, ARGS(HANDLE(batch)), &sums) == CT_OK) {
            HOLDS(sums.handle, int64_t, 7, 27);
            release(sums.handle);
        }
        HOLDS(values, int32_t, 7, 0, 0, 8, 9, 10);
        release(values);
    }
    return NULL;
}

static void case_threads_show_one_batch_to_python(void) {
    in_threads(4, use_or_replace_the_batch);
    release(contested);
    CHECK(ct->live_handles() == 0 && ct->live_bytes() == 0);
}
