! Dense: A = Q R by modified Gram-Schmidt; Q overwrites A.
! Usage: gram_schmidt [M N]
module gram_schmidt_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine orthonormalise(m, n, a, r)
    integer, intent(in) :: m, n
    real(real64), intent(inout) :: a(m, n), r(n, n)
    integer :: i, j, k
    !$xev loop auto
    do k = 1, n
      r(k, k) = 0
      do i = 1, m
        r(k, k) = r(k, k) + a(i, k)**2
      end do
      r(k, k) = sqrt(r(k, k))
      do i = 1, m
        a(i, k) = a(i, k) / r(k, k)
      end do
      do j = k + 1, n
        r(k, j) = 0
        do i = 1, m
          r(k, j) = r(k, j) + a(i, k) * a(i, j)
        end do
        do i = 1, m
          a(i, j) = a(i, j) - r(k, j) * a(i, k)
        end do
      end do
    end do
  end subroutine
end module

program gram_schmidt
  use gram_schmidt_kernel
  implicit none
  integer :: sizes(2) = [1100, 900], m, n, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: a(:, :), r(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  m = sizes(1); n = sizes(2)
  allocate (a(m, n), r(n, n), source=0d0)
  do j = 1, n
    do i = 1, m
      a(i, j) = mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0 + merge(m, 0, i == j)
    end do
  end do

  call system_clock(start, rate)
  call orthonormalise(m, n, a, r)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of a:', checksum(a, 7), checksum(a, 13)
  print *, 'checksums of r:', checksum(r, 7), checksum(r, 13)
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
