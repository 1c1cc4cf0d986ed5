! OpenACC only, since gfortran's OpenMP maps no allocatable component.
module types
  implicit none
  type :: cell
    integer :: n
    integer, allocatable :: x(:), unused(:)
    integer, pointer :: w(:) => null()
  end type cell
  type :: region
    integer :: gain
    type(cell), allocatable :: cells(:, :)
  end type region
contains
  subroutine grow(r)
    type(region), intent(inout) :: r
    integer :: i, k
    !$xev acc parallel
    do k = 1, 3
      do i = 1, r%cells(k, 1)%n
        r%cells(k, 1)%x(i) = r%cells(k, 1)%x(i) + r%gain*i
      end do
    end do
  end subroutine grow
end module types

program deep
  use types
  implicit none
  type(region) :: world(2)
  integer :: i, k, s, step, total
  do s = 1, 2
    world(s)%gain = s
    allocate (world(s)%cells(3, 2))
    do k = 1, 3
      world(s)%cells(k, 1)%n = 10*k
      allocate (world(s)%cells(k, 1)%x(10*k), world(s)%cells(k, 1)%w(10*k), source=k)
    end do
  end do
  call grow(world(1))
  ! expect: acc enter data copyin(world)
  !$xev acc deepcopy(world)
  do step = 1, 3
    call grow(world(2))
    world(2)%gain = world(2)%gain + 1
    total = 0
    !$xev acc parallel
    do k = 1, 3
      total = total + world(2)%cells(k, 1)%x(4)*world(1)%cells(k, 1)%w(2)
    end do
    print *, total, world(2)%cells(2, 1)%x(5)
    world(1)%cells(2, 1)%w(2) = step
  end do
  print *, ((world(s)%cells(k, 1)%x, k = 1, 3), s = 1, 2), world%gain
end program deep
