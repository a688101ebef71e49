/* The service's clients: what each has claimed, and whether polkit lets it. */
#ifndef OTOLITH_BUS_CLIENTS_H
#define OTOLITH_BUS_CLIENTS_H

#include <systemd/sd-bus.h>

/* Takes a call to claim or release a sensor, and answers it now or later. */
int otolith_clients_call(sd_bus_message *call, int sensor, bool is_claim);

/* Answers the claims that wait for these sensors. */
void otolith_clients_answer(int ready);

void otolith_clients_visit(int sensor, void (*visit)(const char *name, void *data), void *data);

#endif
