program fortran_host
  use mpi
  use doubles
  implicit none
  type(frag_session) :: session
  real(8), allocatable :: y(:)
  integer :: failure

  call mpi_init(failure)
  call session%create(mpi_comm_world)
  call twice(session, session%ranks(), [20d0 + session%rank()], y)
  if (session%rank() == 1) print "(a, i0)", "doubled ", nint(y(1))
  call mpi_finalize(failure)
end program
