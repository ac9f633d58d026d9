! One of the three Fortran support methods (METHOD: 1 mpif.h, 2 mpi, 3 mpi_f08), called through its MPI names; with
! SHIFTED also through its PMPI names, and with a tool's wrapper for MPI_Comm_rank. See wrapper.cpp.
#if METHOD == 1
#define BINDING include 'mpif.h'
#elif METHOD == 2
#define BINDING use mpi
#else
#define BINDING use mpi_f08
#endif

#ifdef SHIFTED
! The tool. The standard gives the procedure behind a call a name of its own in mpi_f08.
#if METHOD == 3
subroutine MPI_Comm_rank_f08(comm, rank, ierror)
    use mpi_f08, only: MPI_Comm, PMPI_Comm_rank
    type(MPI_Comm), intent(in) :: comm
    integer, optional, intent(out) :: ierror
#else
subroutine MPI_Comm_rank(comm, rank, ierror)
    integer, intent(in) :: comm
    integer, intent(out) :: ierror
#endif
    integer, intent(out) :: rank
    integer :: wrapper_calls
    common /mpitcheck_wrapper/ wrapper_calls
    wrapper_calls = wrapper_calls + 1
    call PMPI_Comm_rank(comm, rank, ierror)
end subroutine
#endif

! Gives: the rank, the wrapper's calls, then by PMPI names the rank, the size, the size of an integer and a sum.
subroutine probe(results) bind(c, name='mpitcheck_fortran_probe')
    use, intrinsic :: iso_c_binding, only: c_int
    BINDING
    integer(c_int), intent(out) :: results(6)
    integer :: found(6), one(1), total(1), ierror, wrapper_calls
    common /mpitcheck_wrapper/ wrapper_calls
    wrapper_calls = 0
    found = -1
    one = 1
    total = -1
    call MPI_Comm_rank(MPI_COMM_WORLD, found(1), ierror)
    found(2) = wrapper_calls
#ifdef SHIFTED
    call PMPI_Comm_rank(MPI_COMM_WORLD, found(3), ierror)
    call PMPI_Comm_size(MPI_COMM_WORLD, found(4), ierror)
    call PMPI_Type_size(MPI_INTEGER, found(5), ierror)
    call PMPI_Allreduce(one, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    call PMPI_Barrier(MPI_COMM_WORLD, ierror)
#endif
    found(6) = total(1)
    results = int(found, c_int)
end subroutine
