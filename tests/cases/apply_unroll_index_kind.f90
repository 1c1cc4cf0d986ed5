! i+1 must keep the index's kind where it is an argument, and bounds of other kinds must be converted.
module kinds
  integer, parameter :: short = selected_int_kind(4), long = selected_int_kind(18)
  interface show
    module procedure show_short, show_default, show_long
  end interface
contains
  subroutine show_short(i)
    integer(short), intent(in) :: i
    print *, 'short', i
  end subroutine
  subroutine show_default(i)
    integer, intent(in) :: i
    print *, 'default', i
  end subroutine
  subroutine show_long(i)
    integer(long), intent(in) :: i
    print *, 'long', i
  end subroutine
end module
program index_kind
  use kinds
  implicit none
  integer(short) :: i
  integer(long) :: j
  integer :: n
  n = 5
  !$xev loop unroll(2)
  do i = 1, n
    call show(i)
    call show(i + 1)
  end do
  !$xev loop unroll(2)
  do j = 3000000000_long, 3000000004_long
    call show(j)
  end do
  print *, i, j
end program
