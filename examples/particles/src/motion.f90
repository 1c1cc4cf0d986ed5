module motion
  use state
  implicit none
contains
  ! Cloud in cell: each particle is shared among the four nodes around it.
  subroutine deposit(world)
    type(plasma), intent(inout) :: world
    real(dp) :: fx, fy, q
    integer :: s, k, i, j, east, north

    !$xev kernel
    do j = 0, world%grid%ny - 1
      do i = 0, world%grid%nx - 1
        world%grid%rho(i, j) = 0
      end do
    end do
    do s = 1, size(world%kinds)
      q = world%kinds(s)%charge*world%kinds(s)%weight/(world%grid%dx*world%grid%dy)
      do k = 1, world%kinds(s)%n
        fx = world%kinds(s)%p(k)%x/world%grid%dx
        fy = world%kinds(s)%p(k)%y/world%grid%dy
        i = min(int(fx), world%grid%nx - 1)
        j = min(int(fy), world%grid%ny - 1)
        fx = fx - i
        fy = fy - j
        east = mod(i + 1, world%grid%nx)
        north = mod(j + 1, world%grid%ny)
        world%grid%rho(i, j) = world%grid%rho(i, j) + q*(1 - fx)*(1 - fy)
        world%grid%rho(east, j) = world%grid%rho(east, j) + q*fx*(1 - fy)
        world%grid%rho(i, north) = world%grid%rho(i, north) + q*(1 - fx)*fy
        world%grid%rho(east, north) = world%grid%rho(east, north) + q*fx*fy
      end do
    end do
  end subroutine deposit

  subroutine kick(s, grid, dt)
    type(species), intent(inout) :: s
    type(mesh), intent(in) :: grid
    real(dp), intent(in) :: dt
    real(dp) :: fx, fy, ex, ey
    integer :: k, i, j, east, north

    !$xev kernel
    do k = 1, s%n
      fx = s%p(k)%x/grid%dx
      fy = s%p(k)%y/grid%dy
      i = min(int(fx), grid%nx - 1)
      j = min(int(fy), grid%ny - 1)
      fx = fx - i
      fy = fy - j
      east = mod(i + 1, grid%nx)
      north = mod(j + 1, grid%ny)
      ex = (1 - fy)*((1 - fx)*grid%e(1, i, j) + fx*grid%e(1, east, j)) &
           + fy*((1 - fx)*grid%e(1, i, north) + fx*grid%e(1, east, north))
      ey = (1 - fy)*((1 - fx)*grid%e(2, i, j) + fx*grid%e(2, east, j)) &
           + fy*((1 - fx)*grid%e(2, i, north) + fx*grid%e(2, east, north))
      s%p(k)%vx = s%p(k)%vx + dt*ex*s%charge/s%mass
      s%p(k)%vy = s%p(k)%vy + dt*ey*s%charge/s%mass
    end do
  end subroutine kick

  subroutine drift(s, length, dt)
    type(species), intent(inout) :: s
    real(dp), intent(in) :: length, dt
    integer :: k

    !$xev kernel
    do k = 1, s%n
      s%p(k)%x = modulo(s%p(k)%x + dt*s%p(k)%vx, length)
      s%p(k)%y = modulo(s%p(k)%y + dt*s%p(k)%vy, length)
    end do
  end subroutine drift

  function kinetic_energy(s) result(energy)
    type(species), intent(in) :: s
    real(dp) :: energy
    integer :: k

    energy = 0
    !$xev kernel
    do k = 1, s%n
      energy = energy + (s%p(k)%vx**2 + s%p(k)%vy**2)
    end do
    energy = energy*s%mass*s%weight/2
  end function kinetic_energy
end module motion
