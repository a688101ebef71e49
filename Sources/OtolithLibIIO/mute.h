#ifndef OTOLITH_LIBIIO_MUTE_H
#define OTOLITH_LIBIIO_MUTE_H

/* Sends the messages of the library that holds `function` through the filter for muted threads. */
void otolith_libiio_filter_messages(const void *function);

#endif
