/* 3.8 Probes. */
#include "p2p/transfer.h"
#include "runtime/api.h"

/* Blocks unless it is given a flag. Takes the message if it is given a place for the handle. */
static int probe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *handle,
                 MPI_Status *status)
{
    ref_envelope wanted = {.mode = REF_RECEIVE, .peer = source, .tag = tag};
    REF_TRY(ref_comm_get(comm, &wanted.comm));
    REF_TRY(ref_envelope_check(&wanted));
    REF_NEED(status);
    ref_preempt();
    if (flag)
        *flag = 1;
    if (source == MPI_PROC_NULL) {
        ref_status_give(&(MPI_Status){.MPI_SOURCE = MPI_PROC_NULL, .MPI_TAG = MPI_ANY_TAG}, status);
        if (handle)
            *handle = MPI_MESSAGE_NO_PROC;
        return MPI_SUCCESS;
    }
    ref_message *message;
    while (!(message = ref_message_find(wanted.comm, source, tag))) {
        if (flag) {
            *flag = 0;
            ref_yield();
            return MPI_SUCCESS;
        }
        ref_block(ref_envelope_explain, &wanted);
    }
    if (ref_options.races)
        ref_race_acquire(message->clock);
    MPI_Status found = ref_message_status(message);
    ref_status_give(&found, status);
    if (handle) {
        ref_message_withdraw(message);
        message->probed = true;
        ref_comm_retain(wanted.comm);
        *handle = ref_handle_open(REF_MESSAGE, message);
    }
    return MPI_SUCCESS;
}

REF_API(Probe, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    REF_ENTER();
    return probe(source, tag, comm, NULL, NULL, status);
}

REF_API(Iprobe, int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    REF_ENTER();
    REF_NEED(flag);
    return probe(source, tag, comm, flag, NULL, status);
}

REF_API(Mprobe, int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    REF_ENTER();
    REF_NEED(message);
    return probe(source, tag, comm, NULL, message, status);
}

REF_API(Improbe, int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
        MPI_Status *status)
{
    REF_ENTER();
    REF_NEED(flag);
    REF_NEED(message);
    return probe(source, tag, comm, flag, message, status);
}
