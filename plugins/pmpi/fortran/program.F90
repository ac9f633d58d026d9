! Calls from each family of routines, in one of the three support methods (METHOD: 1 mpif.h, 2 mpi, 3 mpi_f08). Each
! `verify` is about the call before it. build-probes makes every call announce itself, and writes a second copy with
! the PMPI names. See program.hpp, which names the parts.
#if METHOD == 3
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

subroutine run(part, on_call, on_wrong_result) bind(c, name='mpitcheck_fortran_program')
    use, intrinsic :: iso_c_binding
#if METHOD == 2
    use mpi
#elif METHOD == 3
    use mpi_f08
#endif
    implicit none
#if METHOD == 1
    include 'mpif.h'
#endif
    integer(c_int), value :: part
    interface
        subroutine on_call(name) bind(c)
            import :: c_char
            character(kind=c_char) :: name(*)
        end subroutine
        subroutine on_wrong_result(what) bind(c)
            import :: c_char
            character(kind=c_char) :: what(*)
        end subroutine
    end interface
#if METHOD == 3
    type(MPI_Status) :: status
#else
    integer :: status(MPI_STATUS_SIZE)
#endif
    HANDLE(MPI_Comm) :: world
    integer :: rank, ranks, number, e, i
    integer, save :: tag = 100
    integer, volatile :: sent(2), got(2), inbox(2)
    integer, allocatable :: numbers(:), ones(:), places(:)
    integer, allocatable, volatile :: table(:)
    logical :: flag

    world = MPI_COMM_WORLD
    e = MPI_SUCCESS
    sent = [7, 8]
    if (part == 0) then
        call MPI_Init(e)
    else if (part == 1) then
        call MPI_Finalize(e)
    else
        call MPI_Initialized(flag, e)
        call verify(flag)
        call MPI_Comm_rank(world, rank, e)
        call MPI_Comm_size(world, ranks, e)
        call verify(rank >= 0 .and. rank < ranks)
        numbers = [(i, i = 1, ranks)]
        ones = [(1, i = 1, ranks)]
        places = numbers - 1
        allocate(table(ranks))
    end if
    if (part == 2) call point_to_point()
    if (part == 3) call collectives()
    if (part == 4) call communicators()
    if (part == 4) call datatypes()
    if (part == 4) call info_objects()
    if (part == 5) call blocking_in_place()
    if (part == 6) call nonblocking_in_place()
    if (part == 7) call at_bottom()
    if (part == 8) call ignoring_status()
    if (part == 9) call ignoring_statuses()
    if (part == 10) call unweighted()
    if (part == 11) call with_error()
    if (part == 12) call without_ierror()
    call announce('')

contains

    subroutine announce(name)
        character(len=*), intent(in) :: name
        call verify(e == MPI_SUCCESS, 'ierror')
        e = -1
        got = 0
        call on_call(name // c_null_char)
    end subroutine

    subroutine verify(condition, what)
        logical, intent(in) :: condition
        character(len=*), intent(in), optional :: what
        if (condition) return
        if (present(what)) then
            call on_wrong_result(what // c_null_char)
        else
            call on_wrong_result('an output' // c_null_char)
        end if
    end subroutine

    subroutine point_to_point()
        HANDLE(MPI_Request) :: request
        inbox = 0
        call MPI_Irecv(inbox, 2, MPI_INTEGER, rank, 1, world, request, e)
        call MPI_Send(sent, 2, MPI_INTEGER, rank, 1, world, e)
        call MPI_Wait(request, status, e)
        call verify(all(inbox == sent))
        call MPI_Isend(sent, 2, MPI_INTEGER, rank, 2, world, request, e)
        call MPI_Probe(rank, 2, world, status, e)
        call MPI_Get_count(status, MPI_INTEGER, number, e)
        call verify(number == 2)
        call MPI_Recv(got, 2, MPI_INTEGER, rank, 2, world, status, e)
        call verify(all(got == sent))
        call MPI_Wait(request, status, e)
        call MPI_Test(request, flag, status, e)
        call verify(flag)
        call MPI_Sendrecv(sent, 2, MPI_INTEGER, rank, 3, got, 2, MPI_INTEGER, rank, 3, world, status, e)
        call verify(all(got == sent))
        call MPI_Send_init(sent, 2, MPI_INTEGER, MPI_PROC_NULL, 4, world, request, e)
        call MPI_Start(request, e)
        call MPI_Wait(request, status, e)
        call MPI_Request_free(request, e)
        call verify(request == MPI_REQUEST_NULL)
    end subroutine

    subroutine collectives()
        HANDLE(MPI_Request) :: request
        call MPI_Barrier(world, e)
        call MPI_Ibarrier(world, request, e)
        call MPI_Wait(request, status, e)
        call MPI_Bcast(sent, 2, MPI_INTEGER, 0, world, e)
        call MPI_Allreduce(sent, got, 2, MPI_INTEGER, MPI_SUM, world, e)
        call verify(all(got == ranks * sent))
        call MPI_Reduce(sent, got, 2, MPI_INTEGER, MPI_SUM, 0, world, e)
        call verify(rank /= 0 .or. all(got == ranks * sent))
        call MPI_Scan(sent, got, 2, MPI_INTEGER, MPI_SUM, world, e)
        call verify(all(got == (rank + 1) * sent))
        call MPI_Gather(sent, 2, MPI_INTEGER, got, 2, MPI_INTEGER, 0, MPI_COMM_SELF, e)
        call verify(all(got == sent))
        call MPI_Scatter(sent, 2, MPI_INTEGER, got, 2, MPI_INTEGER, 0, MPI_COMM_SELF, e)
        call verify(all(got == sent))
        call MPI_Allgather(sent, 2, MPI_INTEGER, got, 2, MPI_INTEGER, MPI_COMM_SELF, e)
        call verify(all(got == sent))
        call MPI_Alltoall(sent, 2, MPI_INTEGER, got, 2, MPI_INTEGER, MPI_COMM_SELF, e)
        call verify(all(got == sent))
    end subroutine

    subroutine communicators()
        HANDLE(MPI_Comm) :: comm
        HANDLE(MPI_Group) :: group
        character(len=MPI_MAX_OBJECT_NAME) :: name
        integer(MPI_ADDRESS_KIND) :: largest_tag
        call MPI_Comm_dup(world, comm, e)
        call MPI_Comm_compare(world, comm, number, e)
        call verify(number == MPI_CONGRUENT)
        call MPI_Comm_set_name(comm, 'copy', e)
        call MPI_Comm_get_name(comm, name, number, e)
        call verify(name == 'copy')
        call MPI_Comm_free(comm, e)
        call verify(comm == MPI_COMM_NULL)
        call MPI_Comm_split(world, rank, 0, comm, e)
        call MPI_Comm_group(comm, group, e)
        call MPI_Group_size(group, number, e)
        call verify(number == 1)
        call MPI_Group_free(group, e)
        call MPI_Comm_free(comm, e)
        call MPI_Comm_get_attr(world, MPI_TAG_UB, largest_tag, flag, e)
        call verify(flag .and. largest_tag >= 32767)
    end subroutine

    subroutine datatypes()
        HANDLE(MPI_Datatype) :: triple
        call MPI_Type_contiguous(3, MPI_BYTE, triple, e)
        call MPI_Type_commit(triple, e)
        call MPI_Type_size(triple, number, e)
        call verify(number == 3)
        call MPI_Type_free(triple, e)
        call verify(triple == MPI_DATATYPE_NULL)
    end subroutine

    subroutine info_objects()
        HANDLE(MPI_Info) :: info
        call MPI_Info_create(info, e)
        call MPI_Info_set(info, 'key', 'value', e)
        call MPI_Info_get_nkeys(info, number, e)
        call verify(number == 1)
        call MPI_Info_free(info, e)
        call verify(info == MPI_INFO_NULL)
    end subroutine

    subroutine with_error()
        HANDLE(MPI_Comm) :: comm
        call MPI_Comm_dup(world, comm, e)
        call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN, e)
        if (rank == 0 .and. ranks > 1) then
            call MPI_Send(sent, 2, MPI_INTEGER, 1, 1, comm, e)
        else if (rank == 1) then
            call MPI_Recv(got, 1, MPI_INTEGER, 0, 1, comm, status, e)
            call verify(e > MPI_SUCCESS, 'the error that must reach the caller')
            e = MPI_SUCCESS
        end if
        call MPI_Comm_free(comm, e)
    end subroutine

    subroutine without_ierror()
#if METHOD == 3
        call MPI_Comm_rank(world, number)
        e = MPI_SUCCESS
        call MPI_Barrier(world)
        e = MPI_SUCCESS
        call MPI_Allreduce(sent, got, 2, MPI_INTEGER, MPI_SUM, world)
        e = MPI_SUCCESS
#endif
    end subroutine

#include "sentinels.inc"
end subroutine
