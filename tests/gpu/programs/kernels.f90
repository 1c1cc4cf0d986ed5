program kernels
  use iso_fortran_env, only: int32, wide => int64
  implicit none
  integer, parameter :: n = 40, m = 30
  integer :: a(n, m), b(n, m), rows(m), bins(0:4), work(3), i, j, k, t, last, top
  integer, allocatable :: line(:)
  a = reshape([(mod(i*7, 31), i = 1, n*m)], [n, m])
  b = -1
  allocate (line(0:n))
  line = 5

  ! expect: collapse(2) copyin(a) copy(b)
  !$xev acc parallel
  do j = 2, m - 1
    do i = 2, n - 1
      b(i, j) = a(i - 1, j) + a(i, j + 1)
    end do
  end do
  print *, sum(b), b(1, 1)

  ! expect: copyin(a) copyout(b)
  !$xev acc parallel
  do j = 1, m
    do i = 1, n
      b(i, j) = 2*a(i, j)
    end do
  end do

  ! expect: loop vector reduction(+:t)
  !$xev acc parallel
  do j = 1, m
    t = 0
    do i = 1, n
      t = t + a(i, j)*b(i, j)
    end do
    rows(j) = t
  end do
  print *, rows

  ! expect: loop seq
  !$xev kernel
  do i = 1, n
    do j = 2, m
      b(i, j) = b(i, j - 1) + a(i, j)
    end do
  end do

  top = 0
  bins = 0
  ! expect: atomic update
  !$xev acc parallel
  do i = 1, n
    last = a(i, 3)
    top = max(top, b(i, m))
    k = mod(last, 5)
    bins(k) = bins(k) + 1
    if (last > 10) line(i) = last
  end do
  print *, last, top, i, bins, line

  ! expect: private(work)
  !$xev acc parallel
  do j = 1, m
    do k = 1, 3
      work(k) = a(k, j)*k
    end do
    rows(j) = work(1) - work(2)*work(3)
  end do
  call add_in_tiles(7)
  call add_in_tiles(-7)
  call count_points(-2, -3)
  call count_points(2, 3)
  call shift(rows, line, 20)
  call shift(rows, line, 0)
  print *, rows, line
contains
  subroutine add_in_tiles(tile)
    integer :: tile, pt, qt, p, q
    !$xev acc parallel
    do qt = 1, m, tile
      do pt = 1, n, tile
        do q = qt, min(m, qt + tile - 1)
          do p = pt, min(n, pt + tile - 1)
            b(p, q) = b(p, q) + int(int(p, wide)*q, kind=int32)
          end do
        end do
      end do
    end do
    print *, sum(b)
  end subroutine add_in_tiles

  subroutine count_points(across, down)
    integer :: across, down, points, p, q
    points = 0
    !$xev acc parallel
    do q = 1, down, 2
      do p = 1, across
        points = points + 1
      end do
    end do
    print *, points
  end subroutine count_points

  subroutine shift(x, y, count)
    integer :: x(*), y(0:*), count, p
    !$xev acc parallel
    do p = 1, count
      y(p) = x(p + 2)
    end do
  end subroutine shift
end program kernels
