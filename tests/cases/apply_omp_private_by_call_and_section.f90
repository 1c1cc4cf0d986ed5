! Each temporary is set before it is read, though never by one plain assignment.
program temporaries
  implicit none
  integer :: a(40, 40), i
  a = reshape([(mod(i, 11), i = 1, 1600)], shape(a))
  call work(40)
  print *, sum(a)
contains
  subroutine clip(x, y)
    integer, intent(in) :: x
    integer, intent(out) :: y
    if (x > 5) then
      y = 5
    else
      y = x
    end if
  end subroutine
  subroutine work(n)
    integer, intent(in) :: n
    integer :: j, k, least, positive, point(3), corner(3), column(n)
    integer, allocatable :: spare(:)
    allocate(spare(n))
    positive = 0
    !$xev omp parallel
    do j = 1, n
      call clip(a(1, j), least)
      point(1) = j
      point(2) = least
      point(3) = 1
      corner(1:3) = a(1:3, j)
      spare(:) = a(:, j)
      do k = 1, n
        column(k) = spare(n + 1 - k)
      end do
      a(1, j) = dot_product(point, corner) + sum(column)
      positive = positive + count(a(:, j) > 0) + maxval(a(:, j))
    end do
    deallocate(spare)
    print *, positive, least
  end subroutine
end program
