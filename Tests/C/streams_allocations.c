/* Counts allocations from a subject to a callback. */
#include "check.h"

#include "allocations.h"

static int halve(otolith_value *value, void *unused) {
    (void)unused;
    value->numbers[0] /= 2;
    return 0;
}

static void tally(const otolith_value *value, void *count) { *(int *)count += value->count == 2; }

static void values_allocate_nothing(void) {
    otolith_subject *subject;
    otolith_stream *stream, *raw;
    int count = 0;
    long warm = 0;
    OK(otolith_subject_create(&subject));
    OK(otolith_stream_from_subject(subject, &stream));
    OK(otolith_stream_from_subject(subject, &raw));
    OK(otolith_stream_map(stream, halve, NULL, NULL));
    OK(otolith_stream_remove_duplicates(stream));
    OK(otolith_stream_debounce(stream, 1));
    OK(otolith_stream_merge(stream, raw));
    OK(otolith_stream_combine_latest(stream, raw));
    OK(otolith_stream_subscribe(stream, tally, NULL, &count, NULL));
    for (int time = 0; time < 2000; time++) {
        const double number = time;
        if (time == 1000) warm = allocations, count = 0;
        OK(otolith_subject_send(subject, time, &number, 1));
    }
    CHECK(count == 3000 && warm > 0 && allocations == warm);
}

SCENARIOS(SCENARIO(values_allocate_nothing))
