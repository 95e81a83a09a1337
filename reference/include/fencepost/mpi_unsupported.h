/* Part of mpi.h: what the reference leaves out. A program that names these still compiles, and a
 * call ends the run with the function's name and exit status 2. */
#ifndef FENCEPOST_MPI_UNSUPPORTED_H
#define FENCEPOST_MPI_UNSUPPORTED_H

typedef struct fencepost_file *MPI_File;
typedef struct fencepost_session *MPI_Session;
typedef struct fencepost_tool *MPI_T_enum, *MPI_T_cvar_handle, *MPI_T_pvar_handle,
    *MPI_T_pvar_session;

#define MPI_FILE_NULL ((MPI_File)0xa00)
#define MPI_SESSION_NULL ((MPI_Session)0xb00)
#define MPI_ARGV_NULL ((char **)0)
#define MPI_ARGVS_NULL ((char ***)0)
#define MPI_ERRCODES_IGNORE ((int *)0)
#define MPI_MAX_PORT_NAME 160
#define MPI_MAX_PSET_NAME_LEN 160
#define MPI_MAX_DATAREP_STRING 160
enum { MPI_SEEK_SET = 401, MPI_SEEK_CUR, MPI_SEEK_END };
enum {
    MPI_MODE_RDONLY = 0x400,
    MPI_MODE_RDWR = 0x800,
    MPI_MODE_WRONLY = 0x1000,
    MPI_MODE_CREATE = 0x2000,
    MPI_MODE_EXCL = 0x4000,
    MPI_MODE_DELETE_ON_CLOSE = 0x8000,
    MPI_MODE_UNIQUE_OPEN = 0x10000,
    MPI_MODE_SEQUENTIAL = 0x20000,
    MPI_MODE_APPEND = 0x40000
};

/* clang-format off */
#define FENCEPOST_UNSUPPORTED(X) \
    X(File_open) X(File_close) X(File_delete) X(File_set_size) X(File_preallocate) \
    X(File_get_size) X(File_get_group) X(File_get_amode) X(File_set_info) X(File_get_info) \
    X(File_set_view) X(File_get_view) X(File_read) X(File_read_all) X(File_read_at) \
    X(File_read_at_all) X(File_read_shared) X(File_read_ordered) X(File_write) \
    X(File_write_all) X(File_write_at) X(File_write_at_all) X(File_write_shared) \
    X(File_write_ordered) X(File_iread) X(File_iread_all) X(File_iread_at) \
    X(File_iread_at_all) X(File_iread_shared) X(File_iwrite) X(File_iwrite_all) \
    X(File_iwrite_at) X(File_iwrite_at_all) X(File_iwrite_shared) X(File_read_all_begin) \
    X(File_read_all_end) X(File_write_all_begin) X(File_write_all_end) X(File_seek) \
    X(File_seek_shared) X(File_get_position) X(File_get_position_shared) \
    X(File_get_byte_offset) X(File_get_type_extent) X(File_set_atomicity) \
    X(File_get_atomicity) X(File_sync) X(File_set_errhandler) X(File_get_errhandler) \
    X(Comm_spawn) X(Comm_spawn_multiple) X(Comm_get_parent) X(Comm_accept) X(Comm_connect) \
    X(Comm_disconnect) X(Comm_join) X(Open_port) X(Close_port) X(Publish_name) \
    X(Unpublish_name) X(Lookup_name) X(Session_init) X(Session_finalize) X(Session_get_info) \
    X(Session_get_num_psets) X(Session_get_nth_pset) X(Session_get_pset_info) \
    X(Session_set_errhandler) X(Session_get_errhandler) X(Group_from_session_pset) \
    X(Comm_create_from_group) X(Intercomm_create_from_groups) X(T_init_thread) X(T_finalize) \
    X(T_cvar_get_num) X(T_cvar_get_info) X(T_cvar_get_index) X(T_cvar_handle_alloc) \
    X(T_cvar_handle_free) X(T_cvar_read) X(T_cvar_write) X(T_pvar_get_num) \
    X(T_pvar_get_info) X(T_pvar_get_index) X(T_pvar_session_create) X(T_pvar_session_free) \
    X(T_pvar_handle_alloc) X(T_pvar_handle_free) X(T_pvar_start) X(T_pvar_stop) \
    X(T_pvar_read) X(T_category_get_num) X(T_category_get_info) X(T_enum_get_info) \
    X(T_enum_get_item) X(Psend_init) X(Precv_init) X(Pready) X(Pready_range) X(Pready_list) \
    X(Parrived) X(Comm_attach_buffer) X(Comm_detach_buffer) X(Comm_flush_buffer) \
    X(Buffer_flush) X(Get_hw_resource_info) X(Type_create_f90_real) \
    X(Type_create_f90_complex) X(Type_create_f90_integer)
/* clang-format on */

/* These take any arguments, which C23 and C++ spell differently from earlier C. */
#if defined(__cplusplus) || __STDC_VERSION__ > 202300L
#define FENCEPOST_ANY_ARGUMENTS(name) int MPI_##name(...), PMPI_##name(...);
#else
#define FENCEPOST_ANY_ARGUMENTS(name) int MPI_##name(), PMPI_##name();
#endif
#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif
FENCEPOST_UNSUPPORTED(FENCEPOST_ANY_ARGUMENTS)
#pragma GCC diagnostic pop

#endif
