! Allocatable arrays of a size that is read, a convergence test, and output all along.
program jacobi
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), allocatable :: u(:,:), v(:,:), saved(:,:), edge(:), totals(:)
  real(dp) :: change, energy, hottest, t, history(40)
  integer :: i, j, n, m, step, at, hot, unit
  logical :: moved
  read (*, *) n, m
  if (n < 1) then
    print *, 'no grid'
    stop
  end if
  allocate (u(0:n+1, 0:m+1), v(0:n+1, 0:m+1), edge(n), totals(m))
  call random_seed(put=[(i, i = 1, 64)])
  call random_number(u)
  v = u
  history = 0
  open (newunit=unit, file='log.txt', status='new')
  !$xev mpi stencil
  do step = 1, 40
    do i = 1, n
      edge(i) = sin(0.1_dp*step*i)
    end do
    u(1:n, 0) = edge
    u(:, m+1) = u(:, m)
    do j = 1, m
      u(0, j) = u(n, j)
      u(n+1, j) = 0.5_dp*u(1, j) + edge(1)
    end do
    change = 0
    hot = 0
    do j = 1, m
      do i = 1, n
        t = 0.25_dp*(u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1))
        v(i, j) = t
        change = max(change, abs(t - u(i, j)))
        if (t > 0.5_dp) hot = hot + 1
      end do
    end do
    saved = u
    u(1:n, 1:m) = v(1:n, 1:m)
    energy = 1d-3
    hottest = -9
    at = 0
    moved = .false.
    do j = 1, m
      totals(j) = 0
      do i = 1, n
        energy = energy + u(i, j)**2
        totals(j) = totals(j) + u(i, j)
        if (u(i, j) > hottest) then
          hottest = u(i, j)
          at = j
        end if
        moved = moved .or. u(i, j) /= saved(i, j)
      end do
    end do
    history(step) = change
    if (mod(step, 7) == 0) print *, step, change, energy, hottest, at, hot, moved, u(1, m), t, i, j
    if (step == 9) then
      write (unit, *) u, totals
      read (*, *) u(1, m), change
    else if (maxval(abs(u - saved)) < 0.2_dp .and. step > 30) then
      exit
    else if (u(1, m) > 0.6_dp) then
      u = 0.99_dp*u
    end if
    energy = sum(u*u) + count(u > 0.3_dp) + minval(v(1:n, 1:m))
    if (any(u > 100)) stop
    write (unit, *) energy
  end do
  close (unit)
  call execute_command_line('cat log.txt; rm log.txt')
  print *, step, u, v, saved, history, totals
end program
