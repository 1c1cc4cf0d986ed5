! The pointer is asked about, and its target is not read.
program pointer_component
  implicit none
  type cell
    integer, pointer :: p => null()
    integer, allocatable :: q
  end type
  type(cell) :: c(2)
  integer :: a(4), i
  logical :: l(4)
  a = 0
  !$xev loop scalar_replace
  do i = 1, 4
    l(i) = associated(c(1)%p)
    l(i) = l(i) .neqv. allocated(c(2)%q)
  end do
  print *, a, l
end program pointer_component
