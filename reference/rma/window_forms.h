/* The functions of window.c that have a large-count form. */

REF_COUNTED(Win_create, void *base, MPI_Aint size, REF_DISPL disp_unit, MPI_Info info,
            MPI_Comm comm, MPI_Win *win)
{
    REF_ENTER();
    return create((window_memory){MPI_WIN_FLAVOR_CREATE, base, size, disp_unit, NULL}, info, comm,
                  win);
}

REF_COUNTED(Win_allocate, MPI_Aint size, REF_DISPL disp_unit, MPI_Info info, MPI_Comm comm,
            void *baseptr, MPI_Win *win)
{
    REF_ENTER();
    return create((window_memory){MPI_WIN_FLAVOR_ALLOCATE, NULL, size, disp_unit, baseptr}, info,
                  comm, win);
}

REF_COUNTED(Win_allocate_shared, MPI_Aint size, REF_DISPL disp_unit, MPI_Info info, MPI_Comm comm,
            void *baseptr, MPI_Win *win)
{
    REF_ENTER();
    return create((window_memory){MPI_WIN_FLAVOR_SHARED, NULL, size, disp_unit, baseptr}, info,
                  comm, win);
}

REF_COUNTED(Win_shared_query, MPI_Win win, int rank, MPI_Aint *size, REF_DISPL *disp_unit,
            void *baseptr)
{
    REF_ENTER();
    MPI_Aint unit;
    REF_TRY(query(win, rank, size, &unit, baseptr));
    REF_NEED(disp_unit);
    *disp_unit = (REF_DISPL)unit;
    return MPI_SUCCESS;
}
