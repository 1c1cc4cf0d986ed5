module physics
  implicit none
  integer :: gain = 2, weights(3) = [1, 2, 3]
contains
  integer function scaled(x)
    integer, intent(in) :: x
    scaled = gain*x + weights(1 + mod(x, 3)) + twice(x)
  end function scaled

  pure integer function twice(x)
    integer, intent(in) :: x
    twice = 2*x
  end function twice
end module physics

subroutine clip(x, top)
  integer, intent(inout) :: x
  integer, intent(in) :: top
  x = min(x, top)
end subroutine clip

integer function halved(x)
  integer, intent(in) :: x
  halved = x/2
end function halved

program routines
  use physics
  implicit none
  integer :: a(50), i, round, halved
  external halved
  a = [(i, i = 1, 50)]
  do round = 1, 2
    gain = gain + 1
    ! expect: acc routine(clip) seq
    ! expect: acc declare create(gain)
    !$xev acc parallel
    do i = 1, 50
      a(i) = scaled(halved(a(i)))
      call clip(a(i), 900)
    end do
  end do
  print *, a
end program routines
