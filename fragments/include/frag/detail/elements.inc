! The procedures of fragment.F90 for one ELEMENT.

  subroutine NAMED(read)(input, values)
    type(frag_in), intent(in) :: input
    ELEMENT, pointer, contiguous, intent(out) :: values(:)
    integer(c_int64_t) :: count
    type(c_ptr) :: address
    address = c_read(input, KIND_OF_ELEMENT, int(storage_size(values) / 8, c_int), count)
    call c_f_pointer(address, values, [count])
  end subroutine

  subroutine NAMED(change)(taken_over, values)
    type(frag_inout), intent(in) :: taken_over
    ELEMENT, pointer, contiguous, intent(out) :: values(:)
    integer(c_int64_t) :: count
    type(c_ptr) :: address
    address = c_change(taken_over, KIND_OF_ELEMENT, int(storage_size(values) / 8, c_int), count)
    call c_f_pointer(address, values, [count])
  end subroutine

  subroutine NAMED(make_long)(output, values, count)
    type(frag_out), intent(in) :: output
    ELEMENT, pointer, contiguous, intent(out) :: values(:)
    integer(c_int64_t), intent(in) :: count
    call c_f_pointer(c_allocate(output, KIND_OF_ELEMENT, int(storage_size(values) / 8, c_int), count), values, [count])
  end subroutine

  subroutine NAMED(make)(output, values, count)
    type(frag_out), intent(in) :: output
    ELEMENT, pointer, contiguous, intent(out) :: values(:)
    integer(c_int32_t), intent(in) :: count
    call NAMED(make_long)(output, values, int(count, c_int64_t))
  end subroutine

#undef ELEMENT
#undef KIND_OF_ELEMENT
#undef NAMED
