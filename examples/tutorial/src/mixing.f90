! Tracers are mixed between levels by a matrix, step after step.
program mixing
  implicit none
  integer, parameter :: columns = 700, levels = 300, steps = 3
  real(8), allocatable :: tracer(:,:), mixed(:,:), weight(:,:)
  real(8) :: total, start, finish
  integer :: i, k, from, step

  allocate (tracer(columns, levels), mixed(columns, levels), weight(levels, levels))
  !$xev loop interchange
  do i = 1, columns
    do k = 1, levels
      tracer(i, k) = mod(7*i + 3*k, 11)
    end do
  end do
  do k = 1, levels
    do from = 1, levels
      weight(from, k) = 0.1d0/(1 + abs(k - from))
    end do
  end do

  call cpu_time(start)
  do step = 1, steps
    !$xev kernel
    do i = 1, columns
      do k = 1, levels
        total = 0
        do from = 1, levels
          total = total + tracer(i, from)*weight(from, k)
        end do
        mixed(i, k) = total
      end do
    end do
    tracer = mixed
  end do
  call cpu_time(finish)

  print *, 'mass', sum(tracer), 'peak', maxval(tracer)
  print '(a, f9.5)', ' seconds', finish - start
end program mixing
