module fields
  use state
  implicit none
  private
  public :: solve_field, field_energy
  integer, parameter :: sweeps = 60
contains
  ! Red-black over-relaxation, from the last step's potential.
  subroutine relax(phi, rho, nx, ny, dx, dy)
    integer, intent(in) :: nx, ny
    real(dp), intent(inout) :: phi(0:nx - 1, 0:ny - 1)
    real(dp), intent(in) :: rho(0:nx - 1, 0:ny - 1), dx, dy
    real(dp) :: omega, next(0:nx - 1, 0:ny - 1), along_x, along_y
    integer :: sweep, colour, i, j

    omega = 2/(1 + sin(pi*sqrt(2.0_dp)/nx))
    do sweep = 1, sweeps
      do colour = 0, 1
        !$xev kernel
        do j = 0, ny - 1
          do i = 0, nx - 1
            along_x = (phi(modulo(i - 1, nx), j) + phi(modulo(i + 1, nx), j))/dx**2
            along_y = (phi(i, modulo(j - 1, ny)) + phi(i, modulo(j + 1, ny)))/dy**2
            next(i, j) = (along_x + along_y + rho(i, j))/(2/dx**2 + 2/dy**2)
          end do
        end do
        !$xev kernel
        do j = 0, ny - 1
          do i = 0, nx - 1
            if (mod(i + j, 2) == colour) phi(i, j) = phi(i, j) + omega*(next(i, j) - phi(i, j))
          end do
        end do
      end do
    end do
  end subroutine relax

  subroutine solve_field(grid)
    type(mesh), intent(inout) :: grid
    integer :: i, j, nx, ny

    nx = grid%nx
    ny = grid%ny
    call relax(grid%phi, grid%rho, nx, ny, grid%dx, grid%dy)
    !$xev kernel
    do j = 0, ny - 1
      do i = 0, nx - 1
        grid%e(1, i, j) = (grid%phi(modulo(i - 1, nx), j) - grid%phi(modulo(i + 1, nx), j))/(2*grid%dx)
        grid%e(2, i, j) = (grid%phi(i, modulo(j - 1, ny)) - grid%phi(i, modulo(j + 1, ny)))/(2*grid%dy)
      end do
    end do
  end subroutine solve_field

  function field_energy(grid) result(energy)
    type(mesh), intent(in) :: grid
    real(dp) :: energy
    integer :: i, j

    energy = 0
    !$xev kernel
    do j = 0, grid%ny - 1
      do i = 0, grid%nx - 1
        energy = energy + grid%rho(i, j)*grid%phi(i, j)
      end do
    end do
    energy = energy*grid%dx*grid%dy/2
  end function field_energy
end module fields
