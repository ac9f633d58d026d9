! The parts of program.F90 that pass Fortran's sentinels. A wrapper must know each by its address, since the C
! constants of the same names are others. A call that is written in lower case is not announced, so that what follows
! is still about the call before it.

! Each rank gives rank + 1, in its own place or in all.
    subroutine fill(only_own)
        logical, intent(in) :: only_own
        table = rank + 1
        if (only_own) table = 0
        table(rank + 1) = rank + 1
    end subroutine

    subroutine verify_table(expected)
        logical, intent(in) :: expected
        call verify(expected, 'the data of a call with MPI_IN_PLACE')
    end subroutine

    subroutine blocking_in_place()
        call fill(.false.)
        call MPI_Allreduce(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, world, e)
        call verify_table(table(1) == sum(numbers))
        call fill(.false.)
        call MPI_Reduce(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, 0, MPI_COMM_SELF, e)
        call verify_table(table(1) == rank + 1)
        call MPI_Scan(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, world, e)
        call verify_table(table(1) == sum(numbers(:rank + 1)))
        call fill(.false.)
        call MPI_Exscan(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, world, e)
        call verify_table(rank == 0 .or. table(1) == sum(numbers(:rank)))
        call fill(.false.)
        call MPI_Reduce_scatter(MPI_IN_PLACE, table, ones, MPI_INTEGER, MPI_SUM, world, e)
        call verify_table(table(1) == sum(numbers))
        call fill(.false.)
        call MPI_Reduce_scatter_block(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, world, e)
        call verify_table(table(1) == sum(numbers))
        call fill(.true.)
        call MPI_Allgather(MPI_IN_PLACE, 1, MPI_INTEGER, table, 1, MPI_INTEGER, world, e)
        call verify_table(all(table == numbers))
        call fill(.true.)
        call MPI_Allgatherv(MPI_IN_PLACE, 1, MPI_INTEGER, table, ones, places, MPI_INTEGER, world, e)
        call verify_table(all(table == numbers))
        call fill(.false.)
        call MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INTEGER, table, 1, MPI_INTEGER, world, e)
        call verify_table(all(table == numbers))
        call fill(.false.)
        call MPI_Alltoallv(MPI_IN_PLACE, ones, places, MPI_INTEGER, table, ones, places, MPI_INTEGER, world, e)
        call verify_table(all(table == numbers))
        call fill(.false.)
        call MPI_Gather(MPI_IN_PLACE, 1, MPI_INTEGER, table, 1, MPI_INTEGER, 0, MPI_COMM_SELF, e)
        call verify_table(table(1) == rank + 1)
        call fill(.false.)
        call MPI_Gatherv(MPI_IN_PLACE, 1, MPI_INTEGER, table, ones, places, MPI_INTEGER, 0, MPI_COMM_SELF, e)
        call verify_table(table(1) == rank + 1)
        table = 101
        call MPI_Scatter(table, 1, MPI_INTEGER, MPI_IN_PLACE, 1, MPI_INTEGER, 0, MPI_COMM_SELF, e)
        call verify_table(MPI_IN_PLACE /= 101)
        table = 102
        call MPI_Scatterv(table, ones, places, MPI_INTEGER, MPI_IN_PLACE, 1, MPI_INTEGER, 0, MPI_COMM_SELF, e)
        call verify_table(MPI_IN_PLACE /= 102)
    end subroutine

    subroutine nonblocking_in_place()
        HANDLE(MPI_Request) :: request
        call fill(.false.)
        call MPI_Iallreduce(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, world, request, e)
        call mpi_wait(request, status, number)
        call verify_table(table(1) == sum(numbers))
        call fill(.false.)
        call MPI_Ireduce(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, 0, MPI_COMM_SELF, request, e)
        call mpi_wait(request, status, number)
        call verify_table(table(1) == rank + 1)
        call fill(.false.)
        call MPI_Iscan(MPI_IN_PLACE, table, 1, MPI_INTEGER, MPI_SUM, world, request, e)
        call mpi_wait(request, status, number)
        call verify_table(table(1) == sum(numbers(:rank + 1)))
        call fill(.true.)
        call MPI_Iallgather(MPI_IN_PLACE, 1, MPI_INTEGER, table, 1, MPI_INTEGER, world, request, e)
        call mpi_wait(request, status, number)
        call verify_table(all(table == numbers))
        call fill(.false.)
        call MPI_Ialltoall(MPI_IN_PLACE, 1, MPI_INTEGER, table, 1, MPI_INTEGER, world, request, e)
        call mpi_wait(request, status, number)
        call verify_table(all(table == numbers))
        call fill(.false.)
        call MPI_Igather(MPI_IN_PLACE, 1, MPI_INTEGER, table, 1, MPI_INTEGER, 0, MPI_COMM_SELF, request, e)
        call mpi_wait(request, status, number)
        call verify_table(table(1) == rank + 1)
    end subroutine

    subroutine at_bottom()
        character(len=*), parameter :: what = 'the data of a call with MPI_BOTTOM'
        HANDLE(MPI_Datatype) :: from, into
        HANDLE(MPI_Request) :: request
        integer(MPI_ADDRESS_KIND) :: address(1)
        call MPI_Get_address(sent, address(1), e)
        call MPI_Type_create_hindexed(1, [2], address, MPI_INTEGER, from, e)
        call MPI_Type_commit(from, e)
        call MPI_Get_address(got, address(1), e)
        call MPI_Type_create_hindexed(1, [2], address, MPI_INTEGER, into, e)
        call MPI_Type_commit(into, e)
        call MPI_Isend(MPI_BOTTOM, 1, from, rank, 1, world, request, e)
        call mpi_recv(got, 2, MPI_INTEGER, rank, 1, world, status, number)
        call mpi_wait(request, status, number)
        call verify(all(got == sent), what)
        call mpi_isend(sent, 2, MPI_INTEGER, rank, 2, world, request, number)
        call MPI_Recv(MPI_BOTTOM, 1, into, rank, 2, world, status, e)
        call mpi_wait(request, status, number)
        call verify(all(got == sent), what)
        call MPI_Irecv(MPI_BOTTOM, 1, into, rank, 3, world, request, e)
        call mpi_send(sent, 2, MPI_INTEGER, rank, 3, world, number)
        call mpi_wait(request, status, number)
        call verify(all(got == sent), what)
        call mpi_irecv(inbox, 2, MPI_INTEGER, rank, 4, world, request, number)
        call MPI_Send(MPI_BOTTOM, 1, from, rank, 4, world, e)
        call mpi_wait(request, status, number)
        call verify(all(inbox == sent), what)
        call MPI_Sendrecv(MPI_BOTTOM, 1, from, rank, 5, MPI_BOTTOM, 1, into, rank, 5, world, status, e)
        call verify(all(got == sent), what)
        if (rank == 0) then
            call MPI_Bcast(MPI_BOTTOM, 1, from, 0, world, e)
        else
            call MPI_Bcast(MPI_BOTTOM, 1, into, 0, world, e)
            call verify(all(got == sent), what)
        end if
        call MPI_Type_free(from, e)
        call MPI_Type_free(into, e)
    end subroutine

! A message to this rank, with a tag of its own. A status that is written to a sentinel leaves that tag there.
    subroutine post(request, as_receive)
        HANDLE(MPI_Request), intent(out) :: request
        logical, intent(in) :: as_receive
        tag = tag + 1
        if (as_receive) then
            call mpi_irecv(inbox, 2, MPI_INTEGER, rank, tag, world, request, number)
            call mpi_send(sent, 2, MPI_INTEGER, rank, tag, world, number)
        else
            call mpi_isend(sent, 2, MPI_INTEGER, rank, tag, world, request, number)
        end if
    end subroutine

    subroutine verify_sentinels()
#if METHOD == 3
        call verify(MPI_STATUS_IGNORE%MPI_TAG /= tag, 'a status in the place of MPI_STATUS_IGNORE')
        call verify(MPI_STATUSES_IGNORE(1)%MPI_TAG /= tag, 'a status in the place of MPI_STATUSES_IGNORE')
#else
        call verify(MPI_STATUS_IGNORE(MPI_TAG) /= tag, 'a status in the place of MPI_STATUS_IGNORE')
        call verify(MPI_STATUSES_IGNORE(MPI_TAG, 1) /= tag, 'a status in the place of MPI_STATUSES_IGNORE')
#endif
    end subroutine

    subroutine ignoring_status()
        HANDLE(MPI_Request) :: requests(1)
        call post(requests(1), .false.)
        call MPI_Probe(rank, tag, world, MPI_STATUS_IGNORE, e)
        call verify_sentinels()
        call mpi_recv(got, 2, MPI_INTEGER, rank, tag, world, status, number)
        call mpi_wait(requests(1), status, number)
        call post(requests(1), .false.)
        call MPI_Recv(got, 2, MPI_INTEGER, rank, tag, world, MPI_STATUS_IGNORE, e)
        call verify_sentinels()
        call mpi_wait(requests(1), status, number)
        call post(requests(1), .true.)
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
        call verify_sentinels()
        call post(requests(1), .true.)
        call MPI_Waitany(1, requests, number, MPI_STATUS_IGNORE, e)
        call verify_sentinels()
        call post(requests(1), .true.)
        call MPI_Test(requests(1), flag, MPI_STATUS_IGNORE, e)
        call verify_sentinels()
        call mpi_wait(requests(1), status, number)
        tag = tag + 1
        call MPI_Sendrecv(sent, 2, MPI_INTEGER, rank, tag, got, 2, MPI_INTEGER, rank, tag, world, MPI_STATUS_IGNORE, e)
        call verify_sentinels()
    end subroutine

    subroutine ignoring_statuses()
        HANDLE(MPI_Request) :: requests(1)
        integer :: indices(1)
        call post(requests(1), .true.)
        call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, e)
        call verify_sentinels()
        call post(requests(1), .true.)
        call MPI_Waitsome(1, requests, number, indices, MPI_STATUSES_IGNORE, e)
        call verify_sentinels()
        call post(requests(1), .true.)
        call MPI_Testall(1, requests, flag, MPI_STATUSES_IGNORE, e)
        call verify_sentinels()
        call mpi_wait(requests(1), status, number)
    end subroutine

    subroutine unweighted()
        HANDLE(MPI_Comm) :: graph
        integer :: sources, destinations
        call MPI_Dist_graph_create_adjacent(world, 1, [rank], MPI_UNWEIGHTED, 1, [rank], MPI_UNWEIGHTED, MPI_INFO_NULL, &
                                            .false., graph, e)
        call mpi_dist_graph_neighbors_count(graph, sources, destinations, flag, number)
        call verify(.not. flag, 'weights for a graph without any')
        call MPI_Comm_free(graph, e)
    end subroutine
