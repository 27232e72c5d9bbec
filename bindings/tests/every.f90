subroutine greet(whom, text) bind(c)
  use frag_fragment
  implicit none
  type(frag_string), intent(in) :: whom
  type(frag_out), intent(in) :: text
  character(:), allocatable :: greeting

  greeting = "hello " // frag_text(whom)
  if (greeting == "hello stop") stop
  if (len(greeting) > 1000) then
    call frag_fail("too long")
    return
  end if
  call frag_set(text, greeting)
end subroutine
!$frag register(greet)
