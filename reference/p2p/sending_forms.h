/* Read twice by runtime/both_forms.h. */

SEND(Send, Isend, REF_STANDARD)
SEND(Bsend, Ibsend, REF_BUFFERED)
SEND(Ssend, Issend, REF_SYNCHRONOUS)
SEND(Rsend, Irsend, REF_READY)
WITH_REQUEST(Irecv, void, REF_RECEIVE, REF_NONBLOCKING)
WITH_REQUEST(Recv_init, void, REF_RECEIVE, REF_PERSISTENT)

REF_COUNTED(Recv, void *buf, REF_COUNT count, MPI_Datatype datatype, int source, int tag,
            MPI_Comm comm, MPI_Status *status)
{
    REF_ENTER();
    return transfer(REF_RECEIVE, REF_BLOCKING, buf, count, datatype, source, tag, comm, status,
                    NULL);
}

REF_COUNTED(Mrecv, void *buf, REF_COUNT count, MPI_Datatype datatype, MPI_Message *message,
            MPI_Status *status)
{
    REF_ENTER();
    return receive_probed(REF_BLOCKING, buf, count, datatype, message, status, NULL);
}

REF_COUNTED(Imrecv, void *buf, REF_COUNT count, MPI_Datatype datatype, MPI_Message *message,
            MPI_Request *request)
{
    REF_ENTER();
    return receive_probed(REF_NONBLOCKING, buf, count, datatype, message, NULL, request);
}

REF_COUNTED(Sendrecv, const void *sendbuf, REF_COUNT sendcount, MPI_Datatype sendtype, int dest,
            int sendtag, void *recvbuf, REF_COUNT recvcount, MPI_Datatype recvtype, int source,
            int recvtag, MPI_Comm comm, MPI_Status *status)
{
    REF_ENTER();
    return send_and_receive(
        REF_BLOCKING, false, (half){sendbuf, sendcount, sendtype, dest, sendtag},
        (half){recvbuf, recvcount, recvtype, source, recvtag}, comm, status, NULL);
}

REF_COUNTED(Isendrecv, const void *sendbuf, REF_COUNT sendcount, MPI_Datatype sendtype, int dest,
            int sendtag, void *recvbuf, REF_COUNT recvcount, MPI_Datatype recvtype, int source,
            int recvtag, MPI_Comm comm, MPI_Request *request)
{
    REF_ENTER();
    return send_and_receive(
        REF_NONBLOCKING, false, (half){sendbuf, sendcount, sendtype, dest, sendtag},
        (half){recvbuf, recvcount, recvtype, source, recvtag}, comm, NULL, request);
}

REF_COUNTED(Sendrecv_replace, void *buf, REF_COUNT count, MPI_Datatype datatype, int dest,
            int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Status *status)
{
    REF_ENTER();
    return send_and_receive(REF_BLOCKING, true, (half){buf, count, datatype, dest, sendtag},
                            (half){buf, count, datatype, source, recvtag}, comm, status, NULL);
}

REF_COUNTED(Isendrecv_replace, void *buf, REF_COUNT count, MPI_Datatype datatype, int dest,
            int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Request *request)
{
    REF_ENTER();
    return send_and_receive(REF_NONBLOCKING, true, (half){buf, count, datatype, dest, sendtag},
                            (half){buf, count, datatype, source, recvtag}, comm, NULL, request);
}
