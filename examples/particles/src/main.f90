! Cold electrons oscillate about heavy ions at the plasma frequency, which is 1 in these units.
! The run checks that frequency, and that energy and momentum are conserved.
program particles
  use state
  use setup
  use fields
  use motion
  implicit none
  integer, parameter :: nodes = 32, per_side = 64, steps = 50
  real(dp), parameter :: length = 2*pi, dt = 0.1_dp
  type(plasma) :: world
  real(dp) :: field(0:steps), kinetic, momentum, offset, frequency, loss
  integer :: step, s, peak

  call make_mesh(world%grid, nodes, nodes, length)
  allocate (world%kinds(2))
  call load(world%kinds(1), world%grid, per_side, -1.0_dp, 1.0_dp, 0.01_dp)
  call load(world%kinds(2), world%grid, per_side, 1.0_dp, 1836.0_dp, 0.0_dp)
  call deposit(world)
  call solve_field(world%grid)
  field(0) = field_energy(world%grid)

  !$xev time_loop
  do step = 1, steps
    do s = 1, size(world%kinds)
      call kick(world%kinds(s), world%grid, dt/2)
      call drift(world%kinds(s), length, dt)
    end do
    call deposit(world)
    call solve_field(world%grid)
    do s = 1, size(world%kinds)
      call kick(world%kinds(s), world%grid, dt/2)
    end do
    field(step) = field_energy(world%grid)
  end do

  kinetic = 0
  momentum = 0
  do s = 1, size(world%kinds)
    kinetic = kinetic + kinetic_energy(world%kinds(s))
    momentum = momentum + world%kinds(s)%mass*world%kinds(s)%weight*sum(world%kinds(s)%p%vx)
  end do
  ! The field's energy returns after half a period. A parabola finds the top between two steps.
  peak = 15 + maxloc(field(16:steps - 1), 1)
  offset = (field(peak - 1) - field(peak + 1))/(2*(field(peak - 1) - 2*field(peak) + field(peak + 1)))
  frequency = pi/((peak + offset)*dt)
  loss = 1 - (kinetic + field(steps))/field(0)

  print '(a, f12.8)', 'frequency:     ', frequency
  print '(a, es12.4)', 'kinetic energy:', kinetic
  print '(a, es12.4)', 'field energy:  ', field(steps)
  if (abs(frequency - 1) > 0.02_dp) error stop 'wrong frequency'
  if (abs(loss) > 0.02_dp) error stop 'energy is not conserved'
  if (abs(momentum) > 1.0e-8_dp) error stop 'momentum is not conserved'
  print '(a)', 'passed'
end program particles
