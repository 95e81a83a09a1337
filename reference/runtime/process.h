/* The beginning and end of the process, and of each rank as the process that it seems to be. */
#ifndef REF_PROCESS_H
#define REF_PROCESS_H

/* The program's arguments as they were given, ending in NULL. */
extern char **ref_arguments;

/* Flushes the program's output, and ends all ranks at once. */
_Noreturn void ref_end_process(int status);

/* Reports crashes, and interrupts a rank that spins without calling MPI. */
void ref_signals_start(void);

#endif
