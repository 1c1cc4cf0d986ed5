module solver
  implicit none
contains
  subroutine sweep(old, new, n)
    integer, intent(in) :: n, old(n, n)
    integer, intent(inout) :: new(n, n)
    integer :: i, j
    !$xev kernel
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = mod(old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1), 1009)
      end do
    end do
  end subroutine sweep

  subroutine heat_edge(u, step)
    integer, intent(inout) :: u(:, :)
    integer, intent(in) :: step
    u(1, :) = u(2, :) + step
  end subroutine heat_edge

  subroutine both(u, v, n)
    integer :: n, u(n, n), v(n, n)
    call sweep(u, v, n)
    v(3, 3) = v(3, 3) + 1
    call sweep(v, u, n)
  end subroutine both
end module solver

program time_loop
  use solver
  implicit none
  integer, parameter :: n = 16
  integer :: v(n, n), step, i, j, total
  integer, allocatable :: u(:, :)
  allocate (u(n, n))
  u = 1
  v = 2
  ! expect: acc data copy(u, v)
  ! expect: acc update self(u)
  ! expect: acc update device(u)
  !$xev acc data begin
  do step = 1, 20
    call sweep(u, v, n)
    call sweep(v, u, n)
    if (mod(step, 10) == 0) call heat_edge(u, step)
    if (step == 5) then
      print *, u(4, 4)
    else if (v(5, 5) == 3) then
      v(6, 6) = 0
    end if
  end do
  !$xev end
  print *, sum(u), sum(v)

  !$xev acc data begin
  step = 0
  do while (u(7, 7) /= 0)
    step = step + 1
    call both(u, v, n)
    total = 0
    !$xev kernel
    do j = 1, n
      do i = 1, n
        u(i, j) = u(i, j) + v(j, i)
        total = total + v(i, j)
      end do
    end do
    if (step == 2) cycle
    if (step == 3) then
      deallocate (u)
      allocate (u(n, n), source=total)
    end if
    if (step > 5) goto 10
  end do
  !$xev end
10 print *, sum(u), sum(v), total
end program time_loop
