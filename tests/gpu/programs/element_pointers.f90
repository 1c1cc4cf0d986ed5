! OpenACC only. The pointers in an array's elements overlap each other, or have gaps.
program element_pointers
  implicit none
  type :: cell
    real, pointer :: w(:) => null()
  end type
  type :: loose
    real, pointer :: w(:)
  end type
  type(cell) :: c(30)
  type(loose), allocatable :: spare(:)
  real, target :: x(100), t(30)
  real, pointer :: p(:)
  integer :: i, k, step
  x = [(i, i = 1, 100)]
  t = 0
  do k = 1, 30
    c(k)%w => x(mod(7*k, 90) + 1:mod(7*k, 90) + 4)
  end do
  call gather
  c(2)%w => x(1:100:9)
  call gather
  p => x(20:60)
  !$xev acc deepcopy(c)
  do step = 1, 2
    call gather
    c(2)%w => x(step:step + 9)
  end do
  !$xev acc data
  do step = 1, 2
    call gather
  end do
  do k = 1, 30
    c(k)%w => x(3*k:3*k + 2)
  end do
  !$xev acc deepcopy(c)
  do step = 1, 2
    call gather
    !$xev acc parallel force
    do k = 1, 30
      t(k) = t(k) + p(k)
    end do
  end do
  ! A procedure on the device reaches a member that has gaps.
  c(2)%w => x(1:100:9)
  !$xev acc data
  do step = 1, 2
    !$xev acc parallel
    do k = 1, 30
      t(k) = t(k) + 1
    end do
    !$xev acc parallel force
    do k = 1, 30
      t(k) = t(k) + second(c(k))
    end do
  end do
  ! The pointers of the other elements are undefined, so nothing may look at them.
  allocate (spare(10))
  do k = 1, 3
    spare(k)%w => x(k:k + 5)
  end do
  !$xev acc data
  do step = 1, 2
    ! expect: = max(lbound(spare, 1), 1), min(ubound(spare, 1), 3)
    !$xev acc parallel force
    do k = 1, 3
      t(k) = t(k) + spare(k)%w(2)
    end do
  end do
  print *, t
contains
  pure real function second(one)
    type(cell), intent(in) :: one
    second = one%w(2)
  end function

  subroutine gather
    !$xev acc parallel force
    do k = 1, 30
      t(k) = t(k) + c(k)%w(2)
    end do
  end subroutine
end program
