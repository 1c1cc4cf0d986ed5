program coarrays
  use iso_fortran_env
  implicit none
  type box
    real, allocatable :: values(:)
  end type
  real :: a(4)[*], s[2, 0:*]
  real, allocatable, codimension[:] :: b(:)
  integer :: n, status
  codimension n[*]
  type(box) :: c[*]
  type(lock_type) :: gate[*]
  type(event_type) :: ready[*]
  allocate (b(3)[*], c%values(2))
  a = 1; s = 2; n = 3; c%values = 4
  sync all
  a(1:2)[1] = s[1, 0] + c[1]%values(1)
  sync images (*)
  sync memory (stat=status)
  one: critical
    n[1] = n[1] + 1
  end critical one
  lock (gate[1])
  unlock (gate[1])
  event post (ready[1])
  event wait (ready, until_count=1)
  if (n < 0) fail image
  print *, a, n
contains
  subroutine teams()
    type(team_type) :: team
    form team (1, team)
    change team (team)
      sync team (team)
    end team
  end subroutine
end program
