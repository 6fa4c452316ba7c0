#include "core.h"

#include <stdatomic.h>

#include "garbage.h"

enum { BYTES_PER_HANDLE = 512 }; /* its slot, its Python objects and the host's own, so that views count too */

typedef struct {
    /* The least that was in use since the last collection, which therefore is no garbage. */
    _Atomic int64_t least_total, least_loose;
    _Atomic int64_t most_kept; /* by any collection */
} history;

static history histories[CT_CSHARP + 1];

static history *history_of(ct_language host) { return &histories[host == CT_JAVA || host == CT_CSHARP ? host : 0]; }

static int64_t least(int64_t first, int64_t second) { return first < second ? first : second; }

static int64_t total_bytes(void) { return ct_the_core.live_bytes() + ct_slots_open_count() * BYTES_PER_HANDLE; }

static int64_t lower_to(_Atomic int64_t *mark, int64_t now) {
    int64_t seen = *mark;
    while (now < seen && !atomic_compare_exchange_weak(mark, &seen, now)) continue;
    return least(now, seen);
}

int32_t ct_collection_is_due(ct_language host, int64_t loose_bytes, int64_t allowance, int64_t limit) {
    history *past = history_of(host);
    int64_t total = total_bytes(), loose = loose_bytes < 0 ? total : loose_bytes;
    int64_t least_total = lower_to(&past->least_total, total), least_loose = lower_to(&past->least_loose, loose);
    /* Views share their memory, so the loose bytes may grow by more than the total. */
    int64_t growth = least(total - least_total, loose - least_loose);
    /* In proportion to what is kept, so that a program that keeps all it makes is seldom stopped. */
    bool has_grown = growth > allowance && growth > least(least_total, least_loose) / 4;
    /* A loop in one long scope makes garbage too. */
    return has_grown || (total > limit && total / 2 > past->most_kept);
}

void ct_collected(ct_language host, int64_t loose_bytes) {
    history *past = history_of(host);
    int64_t total = total_bytes();
    past->least_total = total;
    past->least_loose = loose_bytes < 0 ? total : loose_bytes;
    if (total > past->most_kept) past->most_kept = total;
}
