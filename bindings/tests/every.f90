subroutine greet(whom, text) bind(c)
  use frag_fragment
  implicit none
  type(frag_string), intent(in) :: whom
  type(frag_out), intent(in) :: text
  call frag_set(text, "hello " // frag_text(whom))
end subroutine
!$frag register(greet)
