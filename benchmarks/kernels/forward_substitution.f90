! Triangular: solve L X = B for many right-hand sides; X overwrites B.
! Usage: forward_substitution [N M]
module forward_substitution_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine substitute(n, m, l, b)
    integer, intent(in) :: n, m
    real(real64), intent(in) :: l(n, n)
    real(real64), intent(inout) :: b(n, m)
    integer :: i, j, k
    !$xev loop auto
    do j = 1, m
      do i = 1, n
        do k = 1, i - 1
          b(i, j) = b(i, j) - l(i, k) * b(k, j)
        end do
        b(i, j) = b(i, j) / l(i, i)
      end do
    end do
  end subroutine
end module

program forward_substitution
  use forward_substitution_kernel
  implicit none
  integer :: sizes(2) = [1100, 900], n, m, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: l(:, :), b(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  n = sizes(1); m = sizes(2)
  allocate (l(n, n), b(n, m))
  do j = 1, n
    do i = 1, n
      l(i, j) = mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0 + merge(n, 0, i == j)
    end do
  end do
  do j = 1, m
    do i = 1, n
      b(i, j) = mod(5*i + 2*j + mod(i, 89)*mod(j, 83), 103) / 103d0
    end do
  end do

  call system_clock(start, rate)
  call substitute(n, m, l, b)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of b:', checksum(b, 7), checksum(b, 13)
contains
  real(real64) function checksum(values, period)
    real(real64), intent(in) :: values(:, :)
    integer, intent(in) :: period
    integer :: i, j
    checksum = 0
    do j = 1, size(values, 2)
      do i = 1, size(values, 1)
        checksum = checksum + abs(values(i, j)) * (1 + mod(i + 3*j, period))
      end do
    end do
  end function
end program
