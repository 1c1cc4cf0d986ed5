module setup
  use state
  implicit none
contains
  subroutine make_mesh(grid, nx, ny, length)
    type(mesh), intent(out) :: grid
    integer, intent(in) :: nx, ny
    real(dp), intent(in) :: length

    grid%nx = nx
    grid%ny = ny
    grid%dx = length/nx
    grid%dy = length/ny
    allocate (grid%e(2, 0:nx - 1, 0:ny - 1))
    allocate (grid%rho(0:nx - 1, 0:ny - 1), grid%phi(0:nx - 1, 0:ny - 1))
    grid%e = 0
    grid%rho = 0
    grid%phi = 0
  end subroutine make_mesh

  ! A cold lattice of unit density, displaced by a sine wave along the diagonal.
  subroutine load(s, grid, per_side, charge, mass, shift)
    type(species), intent(out) :: s
    type(mesh), intent(in) :: grid
    integer, intent(in) :: per_side
    real(dp), intent(in) :: charge, mass, shift
    real(dp) :: length, x, y, wave
    integer :: i, j, k

    length = grid%nx*grid%dx
    s%n = per_side**2
    s%charge = charge
    s%mass = mass
    s%weight = length**2/s%n
    allocate (s%p(s%n))
    do j = 1, per_side
      do i = 1, per_side
        k = i + (j - 1)*per_side
        x = (i - 0.5_dp)*length/per_side
        y = (j - 0.5_dp)*length/per_side
        wave = shift*sin(2*pi*(x + y)/length)
        s%p(k) = particle(modulo(x + wave, length), modulo(y + wave, length), 0.0_dp, 0.0_dp)
      end do
    end do
  end subroutine load
end module setup
