/* Words for the two readers of a batch script. Each function adds a space and the word to *text. */
#ifndef GPUD_CLIENT_SLURM_QUOTING_H
#define GPUD_CLIENT_SLURM_QUOTING_H

/* The script gets no control character: sbatch refuses some, and it is shown on terminals. */
void append_for_bash(char **text, const char *word);

/* For an #SBATCH line, which cannot hold a control character; false if the word has one. */
bool append_for_directive(char **text, const char *word);

#endif
