! The Fortran interface of code fragments; docs/c-and-fortran.md is its manual. mdl-fragc compiles it before them.
!
!   subroutine scale(factor, x, y) bind(c)
!     use frag_fragment
!     real(c_double), intent(in) :: factor
!     type(frag_in), intent(in) :: x
!     type(frag_out), intent(in) :: y
!     real(c_double), pointer, contiguous :: from(:), to(:)
!     call frag_read(x, from)
!     call frag_allocate(y, to, size(from))
!     to = factor * from
!   end subroutine
!
! The types and the procedures named c_... are those of <frag/fragment.h>.
module frag_fragment
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: c_double, c_double_complex, c_float, c_float_complex, c_int, c_int8_t, c_int16_t, c_int32_t, c_int64_t
  public :: frag_read, frag_change, frag_allocate, frag_set, frag_is_present, frag_count, frag_member, frag_text, frag_fail

  type, bind(c), public :: frag_string
    type(c_ptr) :: letters
  end type
  type, bind(c), public :: frag_in
    type(c_ptr) :: state
  end type
  type, bind(c), public :: frag_inout
    type(c_ptr) :: state
  end type
  type, bind(c), public :: frag_out
    type(c_ptr) :: state
  end type
  type, bind(c), public :: frag_in_set
    type(c_ptr) :: state
  end type
  type, bind(c), public :: frag_out_set
    type(c_ptr) :: state
  end type

  integer(c_int), parameter :: signed = 2, floating = 4, complex_pair = 5

#define FOR_EACH_ELEMENT(name) name/**/_r8, name/**/_r4, name/**/_c8, name/**/_c4, name/**/_i1, name/**/_i2, name/**/_i4, name/**/_i8
  interface frag_read
    module procedure FOR_EACH_ELEMENT(read)
  end interface
  interface frag_change
    module procedure FOR_EACH_ELEMENT(change)
  end interface
  interface frag_allocate
    module procedure FOR_EACH_ELEMENT(make), FOR_EACH_ELEMENT(make_long)
  end interface
  interface frag_set
    module procedure set_int32, set_int64, set_float, set_double, set_string
  end interface
  interface frag_count
    module procedure count_inputs, count_outputs
  end interface
  ! Members count from 1.
  interface frag_member
    module procedure input_member, output_member
  end interface

  interface
    type(c_ptr) function c_read(input, kind, bytes, count) bind(c, name="frag_read")
      import
      type(frag_in), value :: input
      integer(c_int), value :: kind, bytes
      integer(c_int64_t), intent(out) :: count
    end function
    type(c_ptr) function c_change(taken_over, kind, bytes, count) bind(c, name="frag_change")
      import
      type(frag_inout), value :: taken_over
      integer(c_int), value :: kind, bytes
      integer(c_int64_t), intent(out) :: count
    end function
    type(c_ptr) function c_allocate(output, kind, bytes, count) bind(c, name="frag_allocate")
      import
      type(frag_out), value :: output
      integer(c_int), value :: kind, bytes
      integer(c_int64_t), value :: count
    end function
    subroutine c_set_integer(output, number) bind(c, name="frag_set_integer")
      import
      type(frag_out), value :: output
      integer(c_int64_t), value :: number
    end subroutine
    subroutine c_set_real(output, number) bind(c, name="frag_set_real")
      import
      type(frag_out), value :: output
      real(c_double), value :: number
    end subroutine
    subroutine c_set_string(output, text) bind(c, name="frag_set_string")
      import
      type(frag_out), value :: output
      character(kind=c_char), intent(in) :: text(*)
    end subroutine
    integer(c_int) function c_is_present(input) bind(c, name="frag_is_present")
      import
      type(frag_in), value :: input
    end function
    integer(c_int64_t) function c_in_count(set) bind(c, name="frag_in_count")
      import
      type(frag_in_set), value :: set
    end function
    integer(c_int64_t) function c_out_count(set) bind(c, name="frag_out_count")
      import
      type(frag_out_set), value :: set
    end function
    type(frag_in) function c_in_member(set, member) bind(c, name="frag_in_member")
      import
      type(frag_in_set), value :: set
      integer(c_int64_t), value :: member
    end function
    type(frag_out) function c_out_member(set, member) bind(c, name="frag_out_member")
      import
      type(frag_out_set), value :: set
      integer(c_int64_t), value :: member
    end function
    pure integer(c_size_t) function c_length(letters) bind(c, name="strlen")
      import
      type(c_ptr), value :: letters
    end function
    subroutine c_fail(message) bind(c, name="frag_fail_later")
      import
      character(kind=c_char), intent(in) :: message(*)
    end subroutine
  end interface

contains

#define ELEMENT real(c_double)
#define KIND_OF_ELEMENT floating
#define NAMED(name) name/**/_r8
#include "detail/elements.inc"
#define ELEMENT real(c_float)
#define KIND_OF_ELEMENT floating
#define NAMED(name) name/**/_r4
#include "detail/elements.inc"
#define ELEMENT complex(c_double_complex)
#define KIND_OF_ELEMENT complex_pair
#define NAMED(name) name/**/_c8
#include "detail/elements.inc"
#define ELEMENT complex(c_float_complex)
#define KIND_OF_ELEMENT complex_pair
#define NAMED(name) name/**/_c4
#include "detail/elements.inc"
#define ELEMENT integer(c_int8_t)
#define KIND_OF_ELEMENT signed
#define NAMED(name) name/**/_i1
#include "detail/elements.inc"
#define ELEMENT integer(c_int16_t)
#define KIND_OF_ELEMENT signed
#define NAMED(name) name/**/_i2
#include "detail/elements.inc"
#define ELEMENT integer(c_int32_t)
#define KIND_OF_ELEMENT signed
#define NAMED(name) name/**/_i4
#include "detail/elements.inc"
#define ELEMENT integer(c_int64_t)
#define KIND_OF_ELEMENT signed
#define NAMED(name) name/**/_i8
#include "detail/elements.inc"

  subroutine set_int32(output, number)
    type(frag_out), intent(in) :: output
    integer(c_int32_t), intent(in) :: number
    call c_set_integer(output, int(number, c_int64_t))
  end subroutine

  subroutine set_int64(output, number)
    type(frag_out), intent(in) :: output
    integer(c_int64_t), intent(in) :: number
    call c_set_integer(output, number)
  end subroutine

  subroutine set_float(output, number)
    type(frag_out), intent(in) :: output
    real(c_float), intent(in) :: number
    call c_set_real(output, real(number, c_double))
  end subroutine

  subroutine set_double(output, number)
    type(frag_out), intent(in) :: output
    real(c_double), intent(in) :: number
    call c_set_real(output, number)
  end subroutine

  subroutine set_string(output, text)
    type(frag_out), intent(in) :: output
    character(*), intent(in) :: text
    call c_set_string(output, trim(text) // c_null_char)
  end subroutine

  logical function frag_is_present(input)
    type(frag_in), intent(in) :: input
    frag_is_present = c_is_present(input) /= 0
  end function

  integer function count_inputs(set)
    type(frag_in_set), intent(in) :: set
    count_inputs = int(c_in_count(set))
  end function

  integer function count_outputs(set)
    type(frag_out_set), intent(in) :: set
    count_outputs = int(c_out_count(set))
  end function

  type(frag_in) function input_member(set, member)
    type(frag_in_set), intent(in) :: set
    integer, intent(in) :: member
    input_member = c_in_member(set, member - 1_c_int64_t)
  end function

  type(frag_out) function output_member(set, member)
    type(frag_out_set), intent(in) :: set
    integer, intent(in) :: member
    output_member = c_out_member(set, member - 1_c_int64_t)
  end function

  ! Its length is not deferred, since gfortran keeps such a one in a static variable.
  function frag_text(string)
    type(frag_string), intent(in) :: string
    character(c_length(string%letters)) :: frag_text
    character(kind=c_char), pointer :: letters(:)
    integer :: k
    call c_f_pointer(string%letters, letters, [c_length(string%letters)])
    do k = 1, size(letters)
      frag_text(k:k) = letters(k)
    end do
  end function

  ! Once the code fragment has returned, the run ends with this message and the line of the .fa file.
  subroutine frag_fail(message)
    character(*), intent(in) :: message
    call c_fail(trim(message) // c_null_char)
  end subroutine

end module
