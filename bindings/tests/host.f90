! A host in Fortran, of two shared libraries with one session on MPI.
program host
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64
  use, intrinsic :: iso_c_binding, only: c_loc
  use mpi
  use every_shared
  use other_shared
  implicit none
  type(frag_session) :: session
  integer :: level, failure, stat
  character(200) :: errmsg

  call fail_without_session()
  call mpi_init_thread(mpi_thread_serialized, level, failure)
  call session%create(mpi_comm_world, threads=2)
  call pass_blocks()
  call pass_plain_arrays()
  call pass_the_rest()
  call session%destroy()
  call mpi_finalize(failure)

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what // ": " // trim(errmsg)
  end subroutine

  logical function is_near(a, b)
    real(real64), intent(in) :: a(:), b(:)
    is_near = size(a) == size(b)
    if (is_near) is_near = all(abs(a - b) < 1d-14)
  end function

  subroutine fail_without_session()
    call say(session, 1, stat, errmsg)
    call check(stat == frag_bad_call .and. index(errmsg, "has not been made") > 0, "no session")
  end subroutine

  subroutine pass_blocks()
    type(frag_double_block), allocatable, target :: x(:), y(:)
    type(frag_int64_block), allocatable :: addresses(:)
    real(real64) :: total
    integer :: first, last, i, j

    call session%share_of(5, first, last)
    allocate(x(first:last))
    do j = max(first, 2), last
      x(j)%values = [(real(i, real64), i = 1, j - 1)]
    end do
    call scale(session, 5, x, 3d0, y, addresses)
    call check(size(y) == last - first + 1, "blocks")
    do j = first, last
      call check(is_near(y(j - first + 1)%values, [(3d0 * i, i = 1, j - 1)]), "values")
      if (j > 1) call check(addresses(j - first + 1)%values(1) == transfer(c_loc(x(j)%values), 0_int64), "read in place")
    end do
    call add_up(session, 5_int64, y, total)
    call check(is_near([total], [60d0]), "total")
  end subroutine

  subroutine pass_plain_arrays()
    real(real64) :: x(6) = [1, 2, 3, 4, 5, 6]
    real(real64), allocatable :: y(:)
    integer(int64), allocatable :: addresses(:)
    real(real32), allocatable :: d(:)
    integer(int16), allocatable :: e(:)
    integer(int8), allocatable :: f(:)

    call session%set_options([character(20) :: "factor=10", "--no-balancing"])
    call scale(session, session%ranks(), x(6:1:-2), 0.5d0, y, addresses)
    call check(is_near(y, [30d0, 20d0, 10d0]), "a strided array")
    call same(session, session%ranks(), [1.5], [-2_int16, 300_int16], [integer(int8) ::], d, e, f)
    call check(size(d) == 1 .and. all(nint(2 * d) == 3) .and. all(e == [-2, 300]) .and. size(f) == 0, "narrow types")
    call scale(session, session%ranks(), [-13d0], 1d0, y, addresses, stat, errmsg)
    call check(stat == frag_failed .and. index(errmsg, "every.fa:8:") > 0 .and. size(y) == 3, "a failure")
    call session%set_options(["--serial"], stat, errmsg)
    call check(stat == frag_bad_call .and. index(errmsg, "no option `--serial`") > 0, "an option")
  end subroutine

  subroutine pass_the_rest()
    character(10) :: whom = "you"
    character(:), allocatable :: text
    integer(int64) :: difference
    real(real64) :: half

    call lambda(session, whom, 5, 2, 3d0, text, difference, v_half=half, stat=stat)
    call check(stat == frag_ok .and. text == "hello you" .and. len(text) == 9, "a string")
    call check(difference == 3 .and. is_near([half], [1.5d0]), "numbers")
  end subroutine

end program
