/* Puts off SIGINT, SIGTERM and SIGHUP, so that a command can tidy up first. */
#ifndef GPUD_CLIENT_INTERRUPT_H
#define GPUD_CLIENT_INTERRUPT_H

/* The same signal a second time ends the process at once. */
void interrupt_catch(void);

/* The signal that has come, or 0. */
int interrupt_signal(void);

/* Marks it as dealt with. */
void interrupt_forget(void);

/* Ends the process by the signal, if one has come, so that a shell's loop stops too. */
void interrupt_obey(void);

#endif
