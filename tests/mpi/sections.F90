#define rows 5
module physics
  implicit none
  type settings
    real :: rate
    integer :: steps
  end type
  real :: damping = 1
contains
  pure real function flux(a, b)
    real, intent(in) :: a, b
    flux = damping*(b - a)
  end function
end module

program sections
  use physics
  implicit none
  type(settings) :: run
  real, allocatable :: a(:,:), b(:,:), spare(:,:)
  real :: x(-2:rows - 3), work(6), norm
  integer(8) :: j, jp
  integer :: i, step, colour
#ifdef TRACE
  print *, 'tracing'
#endif
  run = settings(0.2, 6)
  damping = 0.9
  allocate (a(6, rows), b(6, rows))
  a = reshape([(mod(i*i, 11), i = 1, 6*rows)], [6, rows])
  b = 0
  x = [(0.1*i, i = 1, rows)]
  step = 0
  !$xev mpi stencil
  march: do while (step < run%steps)
    step = step + 1
    b = a(:, :2)
    b = a
    b(2:5, 2:rows-1) = a(2:5, 2:rows-1) + run%rate*(a(2:5, :rows-2) + a(2:5, 3:) - 2*a(2:5, 2:rows-1))
    b(1, :) = b(2, :) + x + a(3, rows)
    b(:, 2:) = 0.5*(b(:, 2:) + b(:, :rows-1))
    call move_alloc(a, spare)
    call move_alloc(b, a)
    call move_alloc(spare, b)
    if (step == 2) cycle march
    !$omp parallel do private(i, jp, work)
    do j = 1, rows
      jp = j + 1
      if (jp > rows) jp = 1
      do i = 1, 6
        work(i) = flux(a(i, j), a(i, jp))
      end do
      do i = 1, 6
        b(i, j) = a(i, j) + run%rate*(work(i) + a(i, max(j - 1, 1_8)))
      end do
    end do
    !$omp end parallel do
    do colour = 0, 1
      do j = 2 + colour, rows - 1, 2
        b(:, j) = 0.5*(b(:, j-1) + b(:, j+1))
      end do
    end do
    block
      real :: scaled(size(b, 1), size(b, 2))
      scaled = 9*b/maxval(b)
      a = scaled
    end block
    where (a > 6)
      a = a - x(0)
      b = a
    elsewhere
      b = 0.5*b
    end where
    where (b(:, 2:) > 3) a(:, :rows-1) = a(:, 2:)
    norm = sqrt(sum(a**2))
#ifdef TRACE
    print *, norm
#else
    call report()
#endif
    select case (step)
    case (4)
      a(:, 2:3) = a(:, 2:3)/norm
    case (6)
      print *, a
      stop
    end select
  end do march
  print *, 'not reached'
contains
  subroutine report()
    print *, step, norm, a(2, :)
    run%rate = run%rate/2
  end subroutine
end program
