/* Streams as a C host uses them: arguments, ownership, threads and allocation. */
#include "check.h"
#include <sys/wait.h>

struct log {
    int values, ends, error, releases, entered, may_leave;
    double sum;
    otolith_stream *stream;
    otolith_subject *subject;
};

static void note(const otolith_value *value, void *data) {
    struct log *log = data;
    log->sum += value->numbers[0];
    BUMP(log->values);
}

static void note_end(int error, const char *message, void *data) {
    struct log *log = data;
    CHECK((error == 0) == (message[0] == 0));
    log->error = error;
    BUMP(log->ends);
}

static void note_release(void *data) { BUMP(((struct log *)data)->releases); }

/* Adds `*change` to the count, or with NULL changes nothing. */
static int recount(otolith_value *value, void *change) {
    if (change) value->count += (size_t)*(int *)change;
    return 0;
}

static int keep(otolith_value *value, void *data) { return (void)value, (void)data, 0; }

static int refuse(const otolith_value *value, void *data) { return (void)value, (void)data, -7; }

static void open_log(struct log *log) {
    memset(log, 0, sizeof *log);
    OK(otolith_subject_create(&log->subject));
    OK(otolith_stream_from_subject(log->subject, &log->stream));
}

static void close_log(struct log *log) {
    otolith_stream_destroy(log->stream);
    otolith_subject_destroy(log->subject);
}

static int send_one(otolith_subject *subject, int64_t time) {
    const double one = 1;
    return otolith_subject_send(subject, time, &one, 1);
}

static void bad_arguments_are_errors(void) {
    struct log log;
    otolith_stream *stream;
    const double numbers[5] = {0};
    const int invalid = OTOLITH_ERROR_INVALID;
    open_log(&log);
    FAILS(otolith_subject_create(NULL), invalid, "NULL");
    FAILS(otolith_subject_send(NULL, 0, numbers, 1), invalid, "NULL");
    FAILS(otolith_subject_send(log.subject, 0, NULL, 1), invalid, "NULL");
    FAILS(otolith_subject_send(log.subject, 0, numbers, 5), invalid, "four");
    FAILS(otolith_subject_send(log.subject, 0, numbers, SIZE_MAX), invalid, "four");
    FAILS(otolith_subject_advance((otolith_subject *)log.stream, 0), invalid, "not a live");
    FAILS(otolith_stream_from_monitor(NULL, "tilt", &stream), invalid, "NULL");
    FAILS(otolith_stream_from_monitor(pushed_monitor(), "tlit", &stream), invalid, "gravity");
    FAILS(otolith_stream_map(log.stream, NULL, &log, note_release), invalid, "NULL");
    FAILS(otolith_stream_filter(NULL, refuse, &log, note_release), invalid, "NULL");
    FAILS(otolith_stream_scan(log.stream, numbers, 1, NULL, NULL, NULL), invalid, "NULL");
    FAILS(otolith_stream_debounce(log.stream, -1), invalid, "zero or more");
    FAILS(otolith_stream_merge(log.stream, NULL), invalid, "NULL");
    FAILS(otolith_stream_subscribe(log.stream, NULL, NULL, &log, note_release), invalid, "NULL");
    FAILS(otolith_stream_unsubscribe(log.stream, 1), invalid, "no subscription");
    OK(otolith_subject_advance(log.subject, 5));
    FAILS(send_one(log.subject, 4), invalid, "backwards");
    OK(otolith_subject_finish(log.subject));
    FAILS(send_one(log.subject, 6), OTOLITH_ERROR_STATE, "finished");
    otolith_stream_destroy(log.stream);
    FAILS(otolith_stream_remove_duplicates(log.stream), invalid, "destroyed");
    otolith_stream_destroy(NULL);
    otolith_subject_destroy(NULL);
    CHECK(log.releases == 0);
}

static void extreme_times_and_lengths_are_survived(void) {
    struct log log;
    int added = 4;
    open_log(&log);
    OK(otolith_stream_throttle(log.stream, INT64_MAX, 1));
    OK(otolith_stream_debounce(log.stream, 0));
    OK(otolith_stream_remove_duplicates(log.stream));
    while (otolith_stream_map(log.stream, keep, &log, note_release) == 0) added++;
    CHECK(added == 256 && strstr(otolith_last_error(), "at most 256") && log.releases == 0);
    OK(otolith_stream_subscribe(log.stream, note, note_end, &log, NULL));
    OK(send_one(log.subject, INT64_MIN));
    OK(send_one(log.subject, INT64_MAX));
    otolith_subject_destroy(log.subject);
    otolith_stream_destroy(log.stream);
    CHECK(log.values == 1 && log.ends == 1 && log.releases == 252);
}

static void a_callback_can_fail_the_stream(void) {
    struct log refused, overfull;
    int change = 4;
    open_log(&refused);
    open_log(&overfull);
    OK(otolith_stream_filter(refused.stream, refuse, NULL, NULL));
    OK(otolith_stream_map(overfull.stream, recount, &change, NULL));
    OK(otolith_stream_subscribe(refused.stream, note, note_end, &refused, note_release));
    OK(otolith_stream_subscribe(overfull.stream, note, note_end, &overfull, note_release));
    for (int time = 0; time < 2; time++) {
        OK(send_one(refused.subject, time));
        OK(send_one(overfull.subject, time));
    }
    CHECK(refused.error == OTOLITH_ERROR_DATA && overfull.error == OTOLITH_ERROR_INVALID);
    CHECK(refused.values + overfull.values == 0 && refused.ends == 1 && refused.releases == 1);
    OK(otolith_stream_unsubscribe(refused.stream, 1));
    close_log(&refused);
    close_log(&overfull);
}

static void destroy_everything(const otolith_value *value, void *data) {
    struct log *log = data;
    note(value, log);
    OK(send_one(log->subject, 1));
    otolith_stream_destroy(log->stream);
    otolith_subject_destroy(log->subject);
    CHECK(log->releases == 0);
}

static void destroying_inside_a_callback_is_final(void) {
    struct log log;
    open_log(&log);
    OK(otolith_stream_map(log.stream, keep, &log, note_release));
    OK(otolith_stream_subscribe(log.stream, destroy_everything, note_end, &log, note_release));
    OK(send_one(log.subject, 0));
    CHECK(log.values == 1 && log.ends == 0 && log.releases == 2);
}

static void feed_back(const otolith_value *value, void *data) {
    struct log *log = data;
    note(value, log);
    if (log->values < 200000) OK(send_one(log->subject, 0));
}

static void feedback_does_not_recurse(void) {
    struct log log;
    open_log(&log);
    OK(otolith_stream_subscribe(log.stream, feed_back, NULL, &log, NULL));
    OK(send_one(log.subject, 0));
    CHECK(log.values == 200000);
    close_log(&log);
}

static void linger(const otolith_value *value, void *data) {
    struct log *log = data;
    BUMP(log->entered);
    AWAIT(LOAD(log->may_leave));
    usleep(20000);
    note(value, log);
}

static void *send_many(void *data) {
    for (int i = 0; i < 2000; i++) OK(send_one(((struct log *)data)->subject, 0));
    return NULL;
}

static void unsubscribe_waits_for_a_running_callback(void) {
    struct log log;
    pthread_t sender;
    open_log(&log);
    int64_t number = otolith_stream_subscribe(log.stream, linger, note_end, &log, note_release);
    pthread_create(&sender, NULL, send_many, &log);
    AWAIT(LOAD(log.entered));
    BUMP(log.may_leave);
    OK(otolith_stream_unsubscribe(log.stream, number));
    int values = LOAD(log.values);
    CHECK(values == LOAD(log.entered) && LOAD(log.releases) == 1);
    pthread_join(sender, NULL);
    CHECK(log.values == values && log.ends == 0);
    close_log(&log);
}

static void threads_take_turns(void) {
    struct log logs[2];
    pthread_t senders[4];
    open_log(&logs[0]);
    open_log(&logs[1]);
    OK(otolith_stream_merge(logs[0].stream, logs[1].stream));
    OK(otolith_stream_subscribe(logs[0].stream, note, NULL, &logs[0], NULL));
    for (int i = 0; i < 4; i++) pthread_create(&senders[i], NULL, send_many, &logs[i % 2]);
    for (int i = 0; i < 200; i++) {
        int64_t number =
            otolith_stream_subscribe(logs[0].stream, note, NULL, &logs[1], note_release);
        OK(otolith_stream_unsubscribe(logs[0].stream, number));
        CHECK(LOAD(logs[1].releases) == i + 1);
    }
    for (int i = 0; i < 4; i++) pthread_join(senders[i], NULL);
    CHECK(logs[0].sum == 8000);
    close_log(&logs[0]);
    close_log(&logs[1]);
}

static void a_stream_ends_with_its_monitor(void) {
    struct log log = {0};
    otolith_monitor *monitor = pushed_monitor();
    OK(otolith_stream_from_monitor(monitor, "attitude", &log.stream));
    OK(otolith_stream_subscribe(log.stream, note, note_end, &log, note_release));
    OK(otolith_monitor_start(monitor));
    OK(push_second(monitor, 0));
    AWAIT(LOAD(log.values));
    otolith_monitor_destroy(monitor);
    CHECK(log.ends == 1 && log.error == 0 && log.releases == 1);
    OK(otolith_stream_subscribe(log.stream, note, note_end, &log, note_release));
    CHECK(log.ends == 2 && log.releases == 2);
    otolith_stream_destroy(log.stream);
}

static void a_forked_child_gets_errors(void) {
    struct log log;
    int status;
    open_log(&log);
    if (fork() == 0) {
        FAILS(send_one(log.subject, 0), OTOLITH_ERROR_STATE, "fork");
        FAILS(otolith_stream_remove_duplicates(log.stream), OTOLITH_ERROR_STATE, "fork");
        otolith_stream_destroy(log.stream);
        open_log(&log);
        _exit(send_one(log.subject, 0) < 0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

SCENARIOS(SCENARIO(bad_arguments_are_errors), SCENARIO(extreme_times_and_lengths_are_survived),
          SCENARIO(a_callback_can_fail_the_stream), SCENARIO(destroying_inside_a_callback_is_final),
          SCENARIO(feedback_does_not_recurse), SCENARIO(unsubscribe_waits_for_a_running_callback),
          SCENARIO(threads_take_turns), SCENARIO(a_stream_ends_with_its_monitor),
          SCENARIO(a_forked_child_gets_errors))
