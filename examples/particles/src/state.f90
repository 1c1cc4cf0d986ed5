! The data of a periodic, two-dimensional, electrostatic particle-in-cell code.
module state
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  real(dp), parameter :: pi = 4*atan(1.0_dp)

  type :: particle
    real(dp) :: x, y
    real(dp) :: vx, vy
  end type particle

  ! Each particle stands for `weight` real ones.
  type :: species
    integer :: n
    real(dp) :: charge, mass, weight
    !$xev particle_data
    type(particle), allocatable :: p(:)
  end type species

  ! Nodes 0 to n - 1 in each direction.
  type :: mesh
    integer :: nx, ny
    real(dp) :: dx, dy
    !$xev field_data
    real(dp), allocatable :: e(:, :, :)  ! component, x, y
    !$xev scalar_data
    real(dp), allocatable :: rho(:, :), phi(:, :)
  end type mesh

  type :: plasma
    type(mesh) :: grid
    type(species), allocatable :: kinds(:)
  end type plasma
end module state
