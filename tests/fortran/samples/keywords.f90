! No PROGRAM line, and keywords as names.
implicit none
integer :: if(2), then, else, do, end, call, real, function, type, data(2), format(2), while, stop
integer :: print, write(2), read, where(2), select, case(1), in, out, kind, len, only, contains
integer :: module, procedure, block, rank, concurrent, unit, stat, enddo, endif, result, x$1, y$0
real function_value, subroutine(2), pure
type is
  integer :: type, end
end type is
type(is) :: class
if = 1; then = 2; else = 3; end = 4
if (if(1) == 1) then = 5
if (then > 1) then; else = 6; else; else = 7; endif
if (then > 1) if(2) = 70001
do do = 1, 2; call = do; end do
do while = 1, 2
  real = while
enddo
loop: do
  exit loop
end do loop
outer: block
end block outer
function = 1; type = 2; data(1) = 3; format(1) = 4; stop = 5; print = 6; write(1) = 7; read = 8
where(1) = 1; where(2) = 2
where (where > 1) where = 0
select = 1; case(1) = 2; in = 1; out = 2; kind = 4; len = 3; only = 1; contains = 2
module = 1; procedure = 2; block = 3; rank = 4; unit = 6; stat = 0; enddo = 1; endif = 2; result = 3
concurrent = 1; x$1 = 1; y$0 = x$1
subroutine(1) = 1; pure = 2; function_value = 3
class%type = 1; class % end = class%type
select case (select)
case (1); case(1) = 9
end select
write (unit, *) if, then, else, end, call, real, where, case, class, write(1), y$0
write (unit=unit, fmt=*) print, stop
print *, print
end
