! expect: update self(r)
module solver
  implicit none
contains
  function solution() result(r)
    real :: r(20)
    integer :: i, step
    r = 1
    !$xev acc data
    do step = 1, 3
      !$xev acc parallel
      do i = 1, 20
        r(i) = r(i)/2 + i
      end do
      call set_edge
    end do
  contains
    subroutine set_edge
      r(1) = r(2)
    end subroutine
  end function
end module

program result_of_host
  use solver
  print *, solution()
end program
