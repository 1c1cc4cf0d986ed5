! Every kind of reduction, from values that are not the operator's unit.
program reductions
  implicit none
  real(8) :: zero = 0
  call work(5000)
  call work(0)
  call extreme(zero/zero)
  call extreme(-zero)
contains
  subroutine work(n)
    integer, intent(in) :: n
    integer :: i, total, low, bits, mask, odd, top, counts(0:6)
    real(8) :: x(n), big, error, d
    logical :: all_small, any_even, parity, same
    x = [(sin(real(i, 8)), i = 1, n)]
    total = 3; low = 900; bits = 64; mask = -2; odd = 5; top = -4; counts = 1
    big = -7; error = 0; all_small = .true.; any_even = .false.; parity = .true.; same = .false.
    !$xev omp parallel
    do i = 1, n
      total = total - mod(i, 11)
      low = min(low, mod(7*i, 1001) + 3)
      bits = ior(bits, mod(i, 17))
      mask = iand(mask, not(mod(i, 8)))
      odd = ieor(odd, i)
      if (mod(i, 313) > top) top = mod(i, 313)
      counts(mod(i*i, 7)) = counts(mod(i*i, 7)) + 1
      big = max(big, x(i))
      d = abs(x(i) - 0.25d0)
      if (d > error) then
        error = d
      end if
      all_small = all_small .and. x(i) < 0.99d0
      any_even = any_even .or. mod(i, 2) == 0
      parity = parity .neqv. x(i) > 0
      same = (x(i) > 0.5d0) .eqv. same
    end do
    print *, i, total, low, bits, mask, odd, top, counts, big, error, all_small, any_even, parity, same
  end subroutine
  subroutine extreme(error)
    real(8) :: error
    integer :: i
    !$xev omp parallel
    do i = 1, 900
      if (abs(zero*i) > error) error = abs(zero*i)
    end do
    print *, error
  end subroutine
end program
