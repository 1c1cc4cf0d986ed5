! refused: the write of names
program strings
  character(len=:), allocatable :: names(:)
  integer :: i, a(40)
  allocate (character(3) :: names(2))
  !$xev omp parallel
  do i = 1, 40
    names(:) = achar(48 + i)
    a(i) = iachar(names(1)(1:1))
  end do
  print *, a
end program
