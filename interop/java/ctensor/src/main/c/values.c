#include "values.h"

#include <stdbool.h>
#include <string.h>

#define VALUE_WORDS 2

_Static_assert(sizeof(ct_value) == VALUE_WORDS * sizeof(int64_t), "Values.java lays out two words a value");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Values.java packs words little-endian");

static size_t child_count(const ct_value *value) {
    switch (value->kind) {
        case CT_VALUE_LIST: return (size_t)value->count;
        case CT_VALUE_MAP: return 2 * (size_t)value->count;
        case CT_VALUE_SLICE: return 3;
        default: return 0;
    }
}

static size_t item_bytes(const ct_value *value) {
    if (value->kind == CT_VALUE_TEXT) return (size_t)value->count;
    bool has_integers = value->kind == CT_VALUE_INTS || value->kind == CT_VALUE_POSITIONS;
    if (has_integers) return (size_t)value->count * sizeof(int64_t);
    return child_count(value) * sizeof(ct_value);
}

static size_t item_words(const ct_value *value) {
    return (item_bytes(value) + sizeof(int64_t) - 1) / sizeof(int64_t);
}

void values_link(ct_value *values, size_t count, int64_t *words) {
    for (ct_value *value = values; value < values + count; value++) {
        if (item_bytes(value) == 0) continue;
        void *items = words + value->integer;
        value->items = items;
        values_link(items, child_count(value), words);
    }
}

size_t values_measure(const ct_value *value) {
    const ct_value *children = value->items;
    size_t words = VALUE_WORDS + (child_count(value) ? 0 : item_words(value));
    for (size_t i = 0; i < child_count(value); i++) words += values_measure(children + i);
    return words;
}

/* Appends what `value` holds after the `used` words, and gives the new count of used words. */
static size_t append_items(ct_value *value, int64_t *words, size_t used) {
    if (item_bytes(value) == 0) return used;
    ct_value *items = memcpy(words + used, value->items, item_bytes(value));
    value->integer = (int64_t)used;
    used += item_words(value);
    for (size_t i = 0; i < child_count(value); i++) used = append_items(items + i, words, used);
    return used;
}

void values_flatten(const ct_value *value, int64_t *words) {
    append_items(memcpy(words, value, sizeof *value), words, VALUE_WORDS);
}
