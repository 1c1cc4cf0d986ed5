! The function reads the tile index, which the plain loop would not set.
program untile_hidden
  implicit none
  integer :: a(8), i, ii
  ii = 0
  call work
  print *, a
contains
  subroutine work
    integer :: i
    !$xev loop untile
    do ii = 1, 8, 4
      do i = ii, ii + 3
        a(i) = tile()
      end do
    end do
    ii = 0
  end subroutine
  pure integer function tile()
    tile = ii
  end function
end program untile_hidden
