! expect: declare create(weights)
#define REAL_T real
module tables
  implicit none
  REAL_T :: weights(10)
contains
  real function weight(i)
    integer, intent(in) :: i
    weight = weights(i)
  end function
end module

program declared_by_macro
  use tables
  implicit none
  real :: a(10)
  integer :: i
  weights = 2
  !$xev acc parallel
  do i = 1, 10
    a(i) = weight(i) + i
  end do
  print *, a
end program
