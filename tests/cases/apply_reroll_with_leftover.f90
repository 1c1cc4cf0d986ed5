! One loop is unrolled by hand and runs past n. The other is followed by its leftover loop.
program reroll_leftover
  implicit none
  integer :: a(12), i, n
  do n = -1, 7
    a = 0
    !$xev loop reroll
    do i = 1, n, 3
      a(i) = a(i) + n
      a(i+1) = a(i+1) + n
      a(i+2) = a(i+2) + n
    end do
    print *, a, i
    !$xev loop reroll
    do i = 1, n/2*2, 2
      a(i) = 2*a(i)
      a(i+1) = 2*a(i+1)
    end do
    do i = n/2*2 + 1, n
      a(i) = 2*a(i)
    end do
    print *, a
  end do
end program reroll_leftover
