! An element that starts a longer argument, a substring and an associated element are not plain values.
program sequence
  implicit none
  integer :: a(4), b(4), i
  character(3) :: s(2)
  a = 1; b = 2; s = 'abc'
  !$xev loop scalar_replace
  do i = 1, 3
    b(i) = total(a(2)) + b(4)
    s(1)(i:i) = 'x'
    associate (z => b(4))
      z = z + 1
    end associate
  end do
  print *, a, b, s
contains
  pure integer function total(x)
    integer, intent(in) :: x(3)
    total = sum(x)
  end function
end program
