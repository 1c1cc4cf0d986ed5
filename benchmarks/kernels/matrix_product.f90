! Dense: the product of two matrices, C = A B.
! Usage: matrix_product [N]
module matrix_product_kernel
  use iso_fortran_env, only: int64, real64
  implicit none
contains
  subroutine multiply(l, m, n, a, b, c)
    integer, intent(in) :: l, m, n
    real(real64), intent(in) :: a(l, m), b(m, n)
    real(real64), intent(out) :: c(l, n)
    integer :: i, j, k
    !$xev loop auto
    do j = 1, n
      do i = 1, l
        c(i, j) = 0
        do k = 1, m
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

program matrix_product
  use matrix_product_kernel
  implicit none
  integer :: sizes(1) = [900], n, i, j
  integer(int64) :: start, finish, rate
  character(20) :: word
  real(real64), allocatable :: a(:, :), b(:, :), c(:, :)

  do i = 1, min(size(sizes), command_argument_count())
    call get_command_argument(i, word)
    read (word, *) sizes(i)
  end do
  n = sizes(1)
  allocate (a(n, n), b(n, n), c(n, n))
  do j = 1, n
    do i = 1, n
      a(i, j) = mod(3*i + 7*j + mod(i, 89)*mod(j, 83), 101) / 101d0
      b(i, j) = mod(5*i + 2*j + mod(i, 89)*mod(j, 83), 103) / 103d0
    end do
  end do

  call system_clock(start, rate)
  call multiply(n, n, n, a, b, c)
  call system_clock(finish)
  print '(a, f12.6)', 'kernel seconds:', real(finish - start, real64) / rate
  print *, 'checksums of c:', checksum(c, 7), checksum(c, 13)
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
