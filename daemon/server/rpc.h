/* From a line of JSON-RPC 2.0 to a call of its method. */
#ifndef GPUD_SERVER_RPC_H
#define GPUD_SERVER_RPC_H

#include "daemon/server/request.h"

/* nullptr if the line was no proper request, and has been answered. */
struct request *rpc_parse(struct caller *caller, const char *line, size_t length);

void rpc_call(struct request *request);

#endif
