! What a host in Fortran needs to call a library of mdl-fragc; docs/c-and-fortran.md is the manual.
! Compile it with your own compiler, before the module of each library.
!
! A subroutine with `stat` and `errmsg` sets them as `allocate` does. Without `stat`, a failure ends the program.
module frag_library
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: frag_ok = 0, frag_failed = 1, frag_bad_call = 2, frag_stopped = 3

  ! The ranks and threads that calls run on.
  type, public :: frag_session
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: create, destroy, set_options, share_of
    procedure :: rank => own_rank, ranks, threads
  end type

  ! A block whose values are not allocated is empty.
  type, public :: frag_double_block
    real(c_double), allocatable :: values(:)
  end type
  type, public :: frag_float_block
    real(c_float), allocatable :: values(:)
  end type
  type, public :: frag_int8_block
    integer(c_int8_t), allocatable :: values(:)
  end type
  type, public :: frag_int16_block
    integer(c_int16_t), allocatable :: values(:)
  end type
  type, public :: frag_int32_block
    integer(c_int32_t), allocatable :: values(:)
  end type
  type, public :: frag_int64_block
    integer(c_int64_t), allocatable :: values(:)
  end type

  ! The rest is for the modules that mdl-fragc writes. The types with bind(c) are those of <frag/library.h>.

  type, bind(c) :: c_range
    integer(c_int64_t) :: first, end
  end type
  type, bind(c) :: c_block
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: size = 0
    type(c_ptr) :: owner = c_null_ptr
  end type
  type, bind(c) :: c_argument
    integer(c_int64_t) :: integer = 0
    real(c_double) :: real = 0
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: size = 0
  end type

  ! What an argument points at, and how it is freed.
  type :: storage
    type(c_block), allocatable :: blocks(:)
    character(kind=c_char), allocatable :: text(:)
    logical :: is_array_result = .false., is_joined = .false.
  end type

  ! One call: `begin`, each parameter in turn, `run`, the results by position, and `end`. It must be a target.
  type, public :: frag_call
    private
    type(c_argument), allocatable :: arguments(:)
    type(storage), allocatable :: kept(:)
    integer :: count = 0
  contains
    procedure :: begin, begin_array, lend, expect, run, count_of, size_of, copy_block
    procedure :: end => end_call
    procedure, private :: give_int32, give_int64, give_real, give_string, take_integer, take_real, take_string
    generic :: give => give_int32, give_int64, give_real, give_string
    generic :: take => take_integer, take_real, take_string
  end type

  public :: frag_entry
  abstract interface
    integer(c_int) function frag_entry(signature, session, arguments, message) bind(c)
      import
      character(kind=c_char), intent(in) :: signature(*)
      type(c_ptr), value :: session
      type(c_argument), intent(inout) :: arguments(*)
      type(c_ptr), intent(out) :: message
    end function
  end interface

  interface
    integer(c_int) function frag_session_create(threads, session, message) bind(c)
      import
      integer(c_int), value :: threads
      type(c_ptr), intent(out) :: session, message
    end function
    integer(c_int) function frag_session_create_by_handle(communicator, threads, session, message) bind(c)
      import
      integer(c_int), value :: communicator, threads
      type(c_ptr), intent(out) :: session, message
    end function
    subroutine frag_session_destroy(session) bind(c)
      import
      type(c_ptr), value :: session
    end subroutine
    pure integer(c_int) function frag_session_rank(session) bind(c)
      import
      type(c_ptr), value :: session
    end function
    pure integer(c_int) function frag_session_ranks(session) bind(c)
      import
      type(c_ptr), value :: session
    end function
    pure integer(c_int) function frag_session_threads(session) bind(c)
      import
      type(c_ptr), value :: session
    end function
    type(c_range) function frag_session_share_of(session, blocks) bind(c)
      import
      type(c_ptr), value :: session
      integer(c_int64_t), value :: blocks
    end function
    integer(c_int) function frag_session_set_options(session, count, words, message) bind(c)
      import
      type(c_ptr), value :: session
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: words(*)
      type(c_ptr), intent(out) :: message
    end function
    subroutine frag_release(owner) bind(c)
      import
      type(c_ptr), value :: owner
    end subroutine
    subroutine frag_free_blocks(blocks, count) bind(c)
      import
      type(c_ptr), value :: blocks
      integer(c_int64_t), value :: count
    end subroutine
    subroutine c_free(memory) bind(c, name="free")
      import
      type(c_ptr), value :: memory
    end subroutine
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! `comm` is a handle of `use mpi`, or the `mpi_val` of one of `use mpi_f08`. Without it, this process is alone.
  subroutine create(session, comm, threads, stat, errmsg)
    class(frag_session), intent(inout) :: session
    integer, intent(in), optional :: comm, threads
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: wanted, status
    type(c_ptr) :: message

    call session%destroy()
    wanted = 0
    if (present(threads)) wanted = int(threads, c_int)
    if (present(comm)) then
      status = frag_session_create_by_handle(int(comm, c_int), wanted, session%handle, message)
    else
      status = frag_session_create(wanted, session%handle, message)
    end if
    call report(status, message, stat, errmsg)
  end subroutine

  subroutine destroy(session)
    class(frag_session), intent(inout) :: session
    call frag_session_destroy(session%handle)
    session%handle = c_null_ptr
  end subroutine

  pure integer function own_rank(session)
    class(frag_session), intent(in) :: session
    own_rank = frag_session_rank(session%handle)
  end function

  pure integer function ranks(session)
    class(frag_session), intent(in) :: session
    ranks = frag_session_ranks(session%handle)
  end function

  pure integer function threads(session)
    class(frag_session), intent(in) :: session
    threads = frag_session_threads(session%handle)
  end function

  ! This rank has the blocks `first` to `last` of so many, counted from 1.
  subroutine share_of(session, blocks, first, last)
    class(frag_session), intent(in) :: session
    integer, intent(in) :: blocks
    integer, intent(out) :: first, last
    type(c_range) :: share

    share = frag_session_share_of(session%handle, int(blocks, c_int64_t))
    first = int(share%first) + 1
    last = int(share%end)
  end subroutine

  ! Blanks at the end of a word do not count.
  subroutine set_options(session, words, stat, errmsg)
    class(frag_session), intent(in) :: session
    character(*), intent(in) :: words(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage), target :: kept(size(words))
    type(c_ptr) :: texts(size(words)), message
    integer(c_int) :: status
    integer :: k

    do k = 1, size(words)
      kept(k)%text = to_c(words(k))
      texts(k) = c_loc(kept(k)%text)
    end do
    status = frag_session_set_options(session%handle, size(words, kind=c_int), texts, message)
    call report(status, message, stat, errmsg)
  end subroutine

  pure function to_c(text)
    character(*), intent(in) :: text
    character(kind=c_char) :: to_c(len_trim(text) + 1)
    to_c = transfer(trim(text) // c_null_char, to_c)
  end function

  ! Frees `address`.
  subroutine take_text(address, length, text)
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(in) :: length
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(address, letters, [length])
    allocate(character(length) :: text)
    if (length > 0) text(:) = transfer(letters, text)
    call c_free(address)
  end subroutine

  subroutine report(status, message, stat, errmsg)
    integer(c_int), intent(in) :: status
    type(c_ptr), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text

    if (status == frag_ok) then
      if (present(stat)) stat = frag_ok
    else if (c_associated(message)) then
      call take_text(message, int(c_length(message), c_int64_t), text)
      call fail(int(status), text, stat, errmsg)
    else
      call fail(int(status), "error: out of memory", stat, errmsg)
    end if
  end subroutine

  subroutine fail(status, text, stat, errmsg)
    integer, intent(in) :: status
    character(*), intent(in) :: text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (present(errmsg)) errmsg = text
    if (present(stat)) then
      stat = status
    else
      write (error_unit, "(a)") text
      error stop 1
    end if
  end subroutine

  subroutine begin(this, parameters)
    class(frag_call), intent(inout) :: this
    integer, intent(in) :: parameters
    allocate(this%arguments(parameters), this%kept(parameters))
  end subroutine

  subroutine give_int32(this, number)
    class(frag_call), intent(inout) :: this
    integer(c_int32_t), intent(in) :: number
    call this%give(int(number, c_int64_t))
  end subroutine

  subroutine give_int64(this, number)
    class(frag_call), intent(inout) :: this
    integer(c_int64_t), intent(in) :: number
    this%count = this%count + 1
    this%arguments(this%count)%integer = number
  end subroutine

  subroutine give_real(this, number)
    class(frag_call), intent(inout) :: this
    real(c_double), intent(in) :: number
    this%count = this%count + 1
    this%arguments(this%count)%real = number
  end subroutine

  subroutine give_string(this, text)
    class(frag_call), intent(inout), target :: this
    character(*), intent(in) :: text
    this%count = this%count + 1
    this%kept(this%count)%text = to_c(text)
    this%arguments(this%count) = c_argument(data=c_loc(this%kept(this%count)%text), size=len_trim(text))
  end subroutine

  subroutine begin_array(this, blocks)
    class(frag_call), intent(inout), target :: this
    integer, intent(in) :: blocks
    this%count = this%count + 1
    allocate(this%kept(this%count)%blocks(max(blocks, 1)))
    this%arguments(this%count) = c_argument(data=c_loc(this%kept(this%count)%blocks), size=blocks)
  end subroutine

  subroutine lend(this, j, data, elements)
    class(frag_call), intent(inout) :: this
    integer, intent(in) :: j
    type(c_ptr), intent(in) :: data
    integer(c_int64_t), intent(in) :: elements
    this%kept(this%count)%blocks(j) = c_block(data=data, size=elements)
  end subroutine

  subroutine expect(this, is_array, is_joined)
    class(frag_call), intent(inout) :: this
    logical, intent(in), optional :: is_array, is_joined
    this%count = this%count + 1
    if (present(is_array)) this%kept(this%count)%is_array_result = is_array
    if (present(is_joined)) this%kept(this%count)%is_joined = is_joined
  end subroutine

  ! Whether there are results to take.
  logical function run(this, entry, session, signature, stat, errmsg)
    class(frag_call), intent(inout) :: this
    procedure(frag_entry) :: entry
    type(frag_session), intent(in) :: session
    character(*), intent(in) :: signature
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status
    type(c_ptr) :: message

    status = entry(signature // c_null_char, session%handle, this%arguments, message)
    call report(status, message, stat, errmsg)
    run = status == frag_ok
  end function

  integer function count_of(this, position)
    class(frag_call), intent(in) :: this
    integer, intent(in) :: position
    count_of = int(this%arguments(position)%size)
  end function

  ! Of block `j`, or of all blocks together for a result that is a plain array.
  integer(c_int64_t) function size_of(this, position, j)
    class(frag_call), intent(in) :: this
    integer, intent(in) :: position, j
    type(c_block), pointer :: blocks(:)

    call c_f_pointer(this%arguments(position)%data, blocks, [this%arguments(position)%size])
    size_of = sum(blocks(j:merge(size(blocks), j, this%kept(position)%is_joined))%size)
  end function

  ! Likewise. It frees each block at once, so that no result is held twice.
  subroutine copy_block(this, position, j, element_bytes, values)
    class(frag_call), intent(in) :: this
    integer, intent(in) :: position, j, element_bytes
    type(*), intent(inout), target :: values(*)
    type(c_block), pointer :: blocks(:)
    integer(c_int8_t), pointer, contiguous :: from(:), to(:)
    integer(c_int64_t) :: done
    integer :: k

    call c_f_pointer(this%arguments(position)%data, blocks, [this%arguments(position)%size])
    call c_f_pointer(c_loc(values), to, [element_bytes * this%size_of(position, j)])
    done = 0
    do k = j, merge(size(blocks), j, this%kept(position)%is_joined)
      call c_f_pointer(blocks(k)%data, from, [element_bytes * blocks(k)%size])
      call copy_bytes(from, to(done + 1:done + size(from, kind=c_int64_t)))
      done = done + size(from, kind=c_int64_t)
      call frag_release(blocks(k)%owner)
      blocks(k)%owner = c_null_ptr
    end do
  end subroutine

  ! Between two pointers, the compiler would go through a temporary.
  subroutine copy_bytes(from, to)
    integer(c_int8_t), intent(in), contiguous :: from(:)
    integer(c_int8_t), intent(out), contiguous :: to(:)
    to = from
  end subroutine

  subroutine take_integer(this, position, number)
    class(frag_call), intent(in) :: this
    integer, intent(in) :: position
    integer(c_int64_t), intent(out) :: number
    number = this%arguments(position)%integer
  end subroutine

  subroutine take_real(this, position, number)
    class(frag_call), intent(in) :: this
    integer, intent(in) :: position
    real(c_double), intent(out) :: number
    number = this%arguments(position)%real
  end subroutine

  subroutine take_string(this, position, text)
    class(frag_call), intent(in) :: this
    integer, intent(in) :: position
    character(:), allocatable, intent(out) :: text
    call take_text(this%arguments(position)%data, this%arguments(position)%size, text)
  end subroutine

  subroutine end_call(this)
    class(frag_call), intent(in) :: this
    integer :: k

    do k = 1, this%count
      if (this%kept(k)%is_array_result) call frag_free_blocks(this%arguments(k)%data, this%arguments(k)%size)
    end do
  end subroutine

end module
