! refused: could run
program overlap
  implicit none
  call work(5, 3)
contains
  subroutine work(n, lda)
    integer, intent(in) :: n, lda
    integer :: a(60), i, j
    a = 1
    !$xev loop unroll_jam(2)
    do j = 1, 6
      do i = 1, n
        a(i + j*lda) = 2*a(i + j*lda) + j
      end do
    end do
    print *, a
  end subroutine
end program
