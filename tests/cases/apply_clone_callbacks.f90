module trees
  implicit none
  private
  public :: node, walk, grow
  integer, parameter, public :: wide = selected_int_kind(12)
  type node
    type(node), pointer :: left => null(), right => null()
    integer :: value = 0
  end type
  abstract interface
    subroutine visitor(t)
      import node
      type(node) :: t
    end subroutine
  end interface
contains
  recursive subroutine walk(t, pre, post, both)
    type(node) :: t
    procedure(visitor) :: pre
    procedure(visitor), optional :: post
    logical, intent(in) :: both
    call pre(t)
    if (associated(t%left)) call walk(t%left, pre, post, both)
    if (both .and. associated(t%right)) call walk(t%right, pre, post, both=both)
    if (present(post)) call post(t)
  end subroutine
  recursive function grow(height, scale) result(t)
    integer, intent(in) :: height
    integer(wide), intent(in) :: scale
    type(node), pointer :: t
    integer, save :: made = 0
    allocate(t)
    made = made + 1
    t%value = int(made*scale + kind(scale))
    if (height == 0 .or. scale < 0) return
    t%left => grow(height - 1, scale)
    t%right => grow(height - 1, scale)
  end function
end module
program main
  use trees
  implicit none
  type(node), pointer :: root, other
  integer :: total
  real(8), external :: integral, cube
  total = 0
  other => grow(1, int(total, wide))
  !$xev proc clone begin
  root => grow(3, 5_wide)
  call walk(root, add, double, .true.)
  call walk(root, both=.false., pre=double, post=add)
  call walk(other, add, double, .true.)
  print *, total, integral(cube, 4, 'Mid'), integral(cube, 8, 'Left')
  !$xev end
contains
  subroutine add(t)
    type(node) :: t
    total = total + t%value
  end subroutine
  subroutine double(t)
    type(node) :: t
    t%value = 2*t%value
  end subroutine
end program
real(8) function integral(f, n, rule)
  real(8) f, w(n)
  external f
  character rule
  integer calls
  save calls
  data calls /0/
  calls = calls + 1
  select case (rule)
  case ('M')
    w = 0.5
  case default
    w = 0
  end select
  integral = calls
  do i = 1, n
    integral = integral + f((i - 1 + w(i))/n)/n
  end do
end
real(8) function cube(x)
  real(8) x
  cube = x**3
end
