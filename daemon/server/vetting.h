/* `gpud vet`: finds the mistakes in jobs where there is no device, as on a cluster's login node. */
#ifndef GPUD_SERVER_VETTING_H
#define GPUD_SERVER_VETTING_H

/* Reads a list of submits' parameters, and prints a list of null or {"code", "message"}. */
int vetting_main(void);

#endif
