! The same in small, through Fortran's bindings.
program known_traffic
  implicit none
  include 'mpif.h'
  integer :: rank, failure, i, requests(2)
  double precision :: sent(12), received(12)
  call MPI_Init(failure)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, failure)
  sent = 1
  do i = 1, 7
    call MPI_Irecv(received, 12, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1), failure)
    call MPI_Isend(sent, 12, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2), failure)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, failure)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, received, 12, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, failure)
  call MPI_Finalize(failure)
end program
