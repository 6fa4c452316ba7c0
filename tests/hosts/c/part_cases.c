/* The cases of host.c for reading and writing elements, and for the policy of collecting. */

#define AT(...) (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)

static void case_elements_and_rows(void) {
    ct_handle tensor = grid(), backwards;
    double wide = 0;
    float row[3];
    CHECK(ct->try_read(tensor, AT(-1, 1), &wide, CT_FLOAT64, 1) && wide == 4);
    CHECK(ct->try_write(tensor, AT(0, 2), &(double){0.1}, CT_FLOAT64, 1));
    CHECK(ct->try_write(tensor, AT(0, 0), &(int64_t){7}, CT_INT64, 1));
    CHECK(ct->try_read(tensor, AT(0), row, CT_FLOAT32, 3) && row[0] == 7 && row[1] == 1 && row[2] == 0.1f);
    CHECK(ct->try_write(tensor, AT(1), (float[]){9, 8, 6}, CT_FLOAT32, 3));

    OK(ct->index(tensor, ARGS(TEXT(":, ::-1")), &backwards));
    CHECK(ct->try_read(backwards, AT(1, 0), &wide, CT_FLOAT64, 1) && wide == 6);
    CHECK(!ct->try_read(backwards, AT(1), row, CT_FLOAT32, 3));
    release(backwards);
    CHECK(!ct->try_read(backwards, AT(1, 0), &wide, CT_FLOAT64, 1));
}

static void case_unusual_parts_are_left_to_indexing(void) {
    ct_handle tensor = grid(), fixed;
    float one = 1, row[3];
    CHECK(!ct->try_write(tensor, AT(2, 0), &one, CT_FLOAT32, 1));
    CHECK(!ct->try_write(tensor, AT(0, -4), &one, CT_FLOAT32, 1));
    CHECK(!ct->try_write(tensor, AT(0, 0, 0), &one, CT_FLOAT32, 1));
    CHECK(!ct->try_write(tensor, AT(0), &one, CT_FLOAT32, 1));
    CHECK(!ct->try_write(tensor, AT(0), (int32_t[]){1, 2, 3}, CT_INT32, 3));
    CHECK(!ct->try_write(tensor, AT(0, 0), &(double){1e300}, CT_FLOAT64, 1));
    CHECK(!ct->try_write(tensor, AT(0, 0), &(int64_t){(1 << 24) + 1}, CT_INT64, 1));
    CHECK(ct->try_read(tensor, AT(0), row, CT_FLOAT32, 3) && row[0] == 0 && row[1] == 1 && row[2] == 2);

    ct_handle column, chosen;
    ct_value positions = {.kind = CT_VALUE_POSITIONS, .count = 3, .items = (int64_t[]){1, 0, -1}};
    OK(ct->index(tensor, &positions, 1, &chosen));
    CHECK(ct->try_read(chosen, AT(2), row, CT_FLOAT32, 3) && row[0] == 3);
    OK(ct->index(tensor, ARGS(TEXT(":, 1:2")), &column));
    CHECK(!ct->try_read(column, AT(1), row, CT_FLOAT32, CT_ONE_ELEMENT));
    CHECK(ct->try_read(column, AT(1, 0), row, CT_FLOAT32, CT_ONE_ELEMENT) && row[0] == 4);

    float half = 0.5f;
    int64_t whole = 3;
    OK(ct->wrap(&half, CT_FLOAT32, 0, NULL, true, NULL, NULL, &fixed));
    CHECK(!ct->try_write(fixed, NULL, 0, &one, CT_FLOAT32, 1) && half == 0.5f);
    CHECK(!ct->try_read(fixed, NULL, 0, &whole, CT_INT64, 1) && whole == 3);
    CHECK(ct->try_read(fixed, NULL, 0, &one, CT_FLOAT32, 1) && one == 0.5f);
}

/* Of [[7], [8, 9]]. It also unpins. */
static void check_rows(ct_handle handle, ct_layout layout, const int32_t *elements, size_t size) {
    ct_rows rows;
    CHECK(ct->try_pin_rows(handle, &rows) && rows.layout == layout && rows.count == 2);
    CHECK(rows.values.dtype == CT_INT32 && !memcmp(rows.values.data, elements, size));
    const int64_t *bounds = rows.bounds;
    CHECK(layout == CT_END_TO_END ? !bounds[0] && bounds[1] == 1 && bounds[2] == 3 : bounds[0] == 1 && bounds[1] == 2);
    ct->unpin(handle);
}

static void case_rows_show_where_they_lie(void) {
    ct_outline outline = {.ndim = 2, .dtype = CT_INT32, .uneven_axes = 1 << 1, .total_length = 3, .extents = {2, 2}};
    int32_t joined[] = {7, 8, 9}, padded[] = {0, 7, 8, 9};
    ct_draft draft;
    ct_handle batch;
    ct_rows rows;
    OK(ct->open_ragged(&outline, CT_NO_DTYPE, &draft));
    memcpy(draft.data, joined, sizeof joined);
    draft.lengths[1][0] = 1, draft.lengths[1][1] = 3;
    check_rows(draft.rows, CT_END_TO_END, joined, sizeof joined);
    CHECK(ct->values(draft.rows, &batch) == CT_TYPE_ERROR);

    /* Python has seen the rows from here on. */
    OK(ct->pad(draft.rows, &(ct_padding){.side = CT_SIDE_LEFT}, &batch));
    check_rows(draft.rows, CT_END_TO_END, joined, sizeof joined);
    check_rows(batch, CT_PADDED_LEFT, padded, sizeof padded);

    OK(ct->open_batch(&outline, NULL, &draft));
    memcpy(draft.data, (int32_t[]){7, 0, 8, 9}, sizeof padded);
    draft.lengths[1][0] = 1, draft.lengths[1][1] = 2;
    OK(ct->finish_batch(&draft, 0));
    check_rows(draft.rows, CT_PADDED_RIGHT, (int32_t[]){7, 0, 8, 9}, sizeof padded);

    release(batch);
    CHECK(!ct->try_pin_rows(batch, &rows) && !ct->try_pin_rows(grid(), &rows) && !ct->try_pin_rows(draft.rows, NULL));
}

enum { MIB = 1 << 20 };

static ct_handle mebibytes(int64_t count) {
    ct_handle tensor;
    void *data;
    OK(ct->empty(CT_UINT8, 1, (int64_t[]){count * MIB}, &tensor, &data));
    return tensor;
}

static bool is_due(ct_language host, int64_t loose) { return ct->collection_is_due(host, loose, 4 * MIB, 100 * MIB); }

static void case_collections_follow_growth(void) {
    mebibytes(3);
    CHECK(!is_due(CT_CSHARP, -1));
    ct_handle kept = mebibytes(37);
    CHECK(is_due(CT_CSHARP, -1));
    ct->collected(CT_CSHARP, -1);
    CHECK(!is_due(CT_CSHARP, -1) && is_due(CT_JAVA, -1));
    mebibytes(9);
    CHECK(!is_due(CT_CSHARP, -1));
    mebibytes(2);
    CHECK(is_due(CT_CSHARP, -1));

    release(kept);
    CHECK(!is_due(CT_CSHARP, -1));
    mebibytes(5);
    CHECK(is_due(CT_CSHARP, -1));
}

static void case_scoped_memory_is_collected_only_past_the_limit(void) {
    mebibytes(90);
    CHECK(!is_due(CT_JAVA, 0));
    mebibytes(20);
    CHECK(is_due(CT_JAVA, 0));
    ct->collected(CT_JAVA, 0);
    mebibytes(100);
    CHECK(!is_due(CT_JAVA, 0));
    mebibytes(20);
    CHECK(is_due(CT_JAVA, 0));
}
