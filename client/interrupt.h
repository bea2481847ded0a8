/* Puts off SIGINT, SIGTERM and SIGHUP, so that a command can tidy up first. */
#ifndef GPUD_CLIENT_INTERRUPT_H
#define GPUD_CLIENT_INTERRUPT_H

/* The same signal a second time ends the process at once. */
void interrupt_catch(void);

/* As that, but only a second SIGINT does: Slurm and systemd may send the others twice. */
void interrupt_catch_repeatedly(void);

/* SIGUSR1 is a warning that time is running out. It interrupts nothing by itself. */
void interrupt_catch_warning(void);
bool interrupt_was_warned(void);

/* The signal that has come, or 0. */
int interrupt_signal(void);

/* Marks it as dealt with. */
void interrupt_forget(void);

/* Ends the process by the signal, if one has come, so that a shell's loop stops too. */
void interrupt_obey(void);

#endif
