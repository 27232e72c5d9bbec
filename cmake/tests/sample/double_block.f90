subroutine double_block(x, y) bind(c)
  use frag_fragment
  implicit none
  type(frag_in), intent(in) :: x
  type(frag_out), intent(in) :: y
  real(c_double), pointer, contiguous :: from(:), to(:)
  call frag_read(x, from)
  call frag_allocate(y, to, size(from))
  to = 2 * from
end subroutine
!$frag register(double_block)
