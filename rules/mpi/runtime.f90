! What the code from `mpi stencil` calls. Each rank has whole arrays,
! but keeps only its own block of rows, the last subscript, up to date.
module xev_mpi
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  private
  public :: xev_mpi_start, xev_mpi_alone, xev_mpi_rejoin, xev_mpi_finish
  public :: xev_mpi_require, xev_mpi_share, xev_mpi_offer, xev_mpi_resize
  public :: xev_mpi_divide, xev_mpi_clip, xev_mpi_halo, xev_mpi_spread
  public :: xev_mpi_collect, xev_mpi_take, xev_mpi_give, xev_mpi_last
  public :: xev_mpi_fill, xev_mpi_pair
  integer, parameter, public :: xev_mpi_far = 2**30 - 1
  integer, public :: xev_mpi_rank, xev_mpi_flag, xev_mpi_from, xev_mpi_to
  integer, public :: xev_mpi_low(15), xev_mpi_high(15)
  logical, public :: xev_mpi_exists
  integer, parameter :: near = 1, everyone = 2, root = 3
  integer, parameter :: world = MPI_COMM_WORLD
  integer :: ranks, failure, lowest = 0, rows = 0, distance = 1
  integer :: start, trips, step, shift
  logical :: is_alone = .false., is_offered = .false.
  interface
    integer(c_int) function at_exit(handler) bind(c, name='atexit')
      import :: c_int, c_funptr
      type(c_funptr), value :: handler
    end function
    subroutine leave(code) bind(c, name='exit')
      import :: c_int
      integer(c_int), value :: code
    end subroutine
  end interface
contains
  subroutine xev_mpi_start()
    integer :: level
    call MPI_Init_thread(MPI_THREAD_FUNNELED, level, failure)
    call MPI_Comm_rank(world, xev_mpi_rank, failure)
    call MPI_Comm_size(world, ranks, failure)
    failure = at_exit(c_funloc(xev_mpi_release))
  end subroutine

  ! True on rank 0, which may then end the program until it rejoins.
  logical function xev_mpi_alone()
    is_alone = xev_mpi_rank == 0
    xev_mpi_alone = is_alone
  end function

  subroutine xev_mpi_rejoin()
    logical :: is_over
    is_over = .false.
    is_alone = .false.
    call MPI_Bcast(is_over, 1, MPI_LOGICAL, 0, world, failure)
    if (is_over) call xev_mpi_finish()
  end subroutine

  subroutine xev_mpi_release() bind(c)
    if (.not. is_alone) return
    call MPI_Bcast(is_alone, 1, MPI_LOGICAL, 0, world, failure)
    call MPI_Finalize(failure)
  end subroutine

  subroutine xev_mpi_finish()
    call MPI_Finalize(failure)
    if (xev_mpi_rank /= 0) call leave(0_c_int)
  end subroutine

  subroutine xev_mpi_require(holds, message)
    use, intrinsic :: iso_fortran_env, only: error_unit
    logical, intent(in) :: holds
    character(*), intent(in) :: message
    if (holds) return
    write (error_unit, '(2a)') 'mpi stencil: ', message
    call MPI_Abort(world, 1, failure)
  end subroutine

  function bytes_of(x, bits) result(bytes)
    type(*), target :: x(..)
    integer, intent(in) :: bits
    character, pointer, contiguous :: bytes(:)
    character, target, save :: none(0)
    integer(c_size_t) :: length
    length = size(x, kind=c_size_t)*(bits/8)
    bytes => none
    if (length > 0) call c_f_pointer(c_loc(x), bytes, [length])
  end function

  subroutine broadcast(bytes, source)
    character, pointer, contiguous, intent(in) :: bytes(:)
    integer, intent(in) :: source
    integer(c_size_t) :: first, length
    do first = 1, size(bytes, kind=c_size_t), xev_mpi_far
      length = min(size(bytes, kind=c_size_t) - first + 1, int(xev_mpi_far, c_size_t))
      call MPI_Bcast(bytes(first:), int(length), MPI_BYTE, source, world, failure)
    end do
  end subroutine

  subroutine xev_mpi_share(x, bits)
    type(*), target :: x(..)
    integer, intent(in) :: bits
    call broadcast(bytes_of(x, bits), 0)
  end subroutine

  subroutine xev_mpi_offer(low, high)
    integer, intent(in) :: low(:), high(:)
    xev_mpi_low(:size(low)) = low
    xev_mpi_high(:size(high)) = high
    is_offered = .true.
  end subroutine

  ! True on the other ranks, which learn the bounds that rank 0 offered.
  logical function xev_mpi_resize()
    xev_mpi_exists = is_offered
    is_offered = .false.
    call MPI_Bcast(xev_mpi_exists, 1, MPI_LOGICAL, 0, world, failure)
    call MPI_Bcast(xev_mpi_low, 15, MPI_INTEGER, 0, world, failure)
    call MPI_Bcast(xev_mpi_high, 15, MPI_INTEGER, 0, world, failure)
    xev_mpi_resize = xev_mpi_rank /= 0
  end function

  subroutine xev_mpi_divide(low, high)
    integer, intent(in) :: low, high
    lowest = low
    rows = max(high - low + 1, 0)
  end subroutine

  ! The first row of a rank. The outer blocks reach as far as any array.
  integer function cut(r)
    integer, intent(in) :: r
    cut = lowest + r*(rows/ranks) + min(r, mod(rows, ranks))
    if (r == 0) cut = -xev_mpi_far
    if (r == ranks) cut = xev_mpi_far
  end function

  ! How many iterations of the current loop go to the ranks before r.
  integer function trips_before(r)
    integer, intent(in) :: r
    trips_before = min(max(cut(r) - shift - start + step - 1, 0)/step, trips)
  end function

  ! Iteration i belongs to the owner of row i + offset.
  subroutine xev_mpi_clip(first, last, stride, offset)
    integer, intent(in) :: first, last, stride, offset
    start = first
    step = stride
    shift = offset
    trips = max(last - first + step, 0)/step
    xev_mpi_from = start + step*trips_before(xev_mpi_rank)
    xev_mpi_to = start + step*(trips_before(xev_mpi_rank + 1) - 1)
  end subroutine

  function needed(r, who, low, high) result(span)
    integer, intent(in) :: r, who, low, high
    integer :: span(2)
    span = [low, high]
    if (who == root .and. r /= 0) span = [1, 0]
    if (who /= near) return
    span = span + start + step*[trips_before(r), trips_before(r + 1) - 1]
    if (trips_before(r) == trips_before(r + 1)) span = [1, 0]
  end function

  subroutine exchange(x, bits, base, who, low, high)
    type(*), target :: x(..)
    integer, intent(in) :: bits, base(:), who, low, high
    character, pointer, contiguous :: bytes(:)
    integer(c_size_t) :: length, first(2)
    integer :: row, top, gap, peer(2), owner(2), span(2), count(2), side
    bytes => bytes_of(x, bits)
    if (size(bytes, kind=c_size_t) == 0) return
    top = base(size(base)) + size(x, size(base)) - 1
    length = size(bytes, kind=c_size_t)/size(x, size(base))
    call xev_mpi_require(length <= huge(row), 'a row is over 2 GiB')
    call MPI_Type_contiguous(int(length), MPI_BYTE, row, failure)
    call MPI_Type_commit(row, failure)
    do gap = 1, ranks - 1
      peer = modulo(xev_mpi_rank + [gap, -gap], ranks)
      owner = [xev_mpi_rank, peer(2)]
      do side = 1, 2
        span = needed(modulo(owner(side) + gap, ranks), who, low, high)
        span(1) = max(span(1), cut(owner(side)), base(size(base)))
        span(2) = min(span(2), cut(owner(side) + 1) - 1, top)
        count(side) = max(span(2) - span(1) + 1, 0)
        first(side) = 1
        if (count(side) > 0) first(side) = 1 + (span(1) - base(size(base)))*length
        if (count(side) == 0) peer(side) = MPI_PROC_NULL
      end do
      call MPI_Sendrecv(bytes(first(1):), count(1), row, peer(1), 0, bytes(first(2):), count(2), row, &
                        peer(2), 0, world, MPI_STATUS_IGNORE, failure)
    end do
    call MPI_Type_free(row, failure)
  end subroutine

  ! Fetch rows i + low to i + high, for each of this rank's iterations.
  subroutine xev_mpi_halo(x, bits, base, low, high)
    type(*), target :: x(..)
    integer, intent(in) :: bits, base(:), low, high
    call exchange(x, bits, base, near, low, high)
  end subroutine

  subroutine xev_mpi_spread(x, bits, base, low, high)
    type(*), target :: x(..)
    integer, intent(in) :: bits, base(:), low, high
    call exchange(x, bits, base, everyone, low, high)
  end subroutine

  subroutine xev_mpi_collect(x, bits, base, low, high)
    type(*), target :: x(..)
    integer, intent(in) :: bits, base(:), low, high
    call exchange(x, bits, base, root, low, high)
  end subroutine

  subroutine send(x, bits, peer)
    type(*), target :: x(..)
    integer, intent(in) :: bits, peer
    character, pointer, contiguous :: bytes(:)
    bytes => bytes_of(x, bits)
    call MPI_Send(bytes, bits/8, MPI_BYTE, peer, 1, world, failure)
  end subroutine

  subroutine receive(x, bits, peer)
    type(*), target :: x(..)
    integer, intent(in) :: bits, peer
    character, pointer, contiguous :: bytes(:)
    bytes => bytes_of(x, bits)
    call MPI_Recv(bytes, bits/8, MPI_BYTE, peer, 1, world, MPI_STATUS_IGNORE, failure)
  end subroutine

  ! A value that goes through the iterations in their order.
  subroutine xev_mpi_take(x, bits)
    type(*), target :: x(..)
    integer, intent(in) :: bits
    if (xev_mpi_rank > 0) call receive(x, bits, xev_mpi_rank - 1)
  end subroutine

  subroutine xev_mpi_give(x, bits)
    type(*), target :: x(..)
    integer, intent(in) :: bits
    if (xev_mpi_rank < ranks - 1) call send(x, bits, xev_mpi_rank + 1)
  end subroutine

  ! Every rank gets the value that the last iteration left.
  subroutine xev_mpi_last(x, bits)
    type(*), target :: x(..)
    integer, intent(in) :: bits
    integer :: r
    r = 0
    do while (trips_before(r + 1) < trips)
      r = r + 1
    end do
    call broadcast(bytes_of(x, bits), r)
  end subroutine

  ! Ranks without rows take the value of the first that has some. Their
  ! own MAXVAL is -HUGE, which would win over a NaN or an infinity.
  subroutine xev_mpi_fill(x, bits)
    type(*), target :: x(..)
    integer, intent(in) :: bits
    integer :: first, r
    if (trips == 0) return
    first = 0
    do while (trips_before(first + 1) == 0)
      first = first + 1
    end do
    do r = 0, ranks - 1
      if (trips_before(r + 1) > trips_before(r)) cycle
      if (xev_mpi_rank == first) call send(x, bits, r)
      if (xev_mpi_rank == r) call receive(x, bits, first)
    end do
  end subroutine

  ! A binomial tree: true while another rank's part has come, for the
  ! caller to fold into x. In the end every rank has the result.
  logical function xev_mpi_pair(x, bits, part)
    type(*), target :: x(..), part(..)
    integer, intent(in) :: bits
    xev_mpi_pair = mod(xev_mpi_rank, 2*distance) == 0 .and. xev_mpi_rank + distance < ranks
    if (xev_mpi_pair) then
      call receive(part, bits, xev_mpi_rank + distance)
      distance = 2*distance
    else
      if (xev_mpi_rank > 0) call send(x, bits, iand(xev_mpi_rank, xev_mpi_rank - 1))
      distance = 1
      call xev_mpi_share(x, bits)
    end if
  end function
end module

