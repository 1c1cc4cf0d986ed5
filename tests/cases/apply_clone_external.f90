program main
  implicit none
  interface
    recursive integer function steps(n, by, a) result(r)
      integer :: n, by, a(:)
    end function
  end interface
  integer :: n, a(3) = [1, 2, 3]
  n = 7
  !$xev proc clone begin
  print *, steps(n, 2, a)
  call show(n, .false., 0.0, 0)
  !$xev end
  call show(n, .true., 2.0, 1)
end program
recursive integer function steps(n, by, a) result(r)
  integer :: n, by, a(:)
  intent(in) by
  r = size(a)
  if (n > 0) r = steps(n - by, by, a(2:)) + by
  if (n == 3) r = r + steps(n - 2, n, a)
end function
subroutine show(n, loud, scale, k)
  implicit none
  logical loud
  integer n, k, seen
  real scale
  save seen
  data seen /0/
  seen = seen + 1
  if (loud) then
    print *, n/k, n/scale
  else if (k > 0) then
    print *, 'k'
  else if (n > 3) then
    print *, 'n', seen
  else
    print *, 'none'
  end if
  if (n > 9) then
    print *, 'large'
  else if (k == 0) then
    print *, 'zero'
    print *, scale
  else if (loud) then
    print *, seen
  end if
end subroutine
