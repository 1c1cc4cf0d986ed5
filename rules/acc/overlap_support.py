"""The procedures that a file gets for `AddressTests`. A span is the bytes that one data clause copies."""

from xevolver.api import Edit, Site

from .dialect import Dialect

PREFIX = "xev_span"
SEND, TEST, TAKE_BACK = 1, 0, -1
"""The steps of `join`."""

_C = """
#ifndef XEV_SPAN_LIST
#define XEV_SPAN_LIST
#include <stddef.h>
struct xev_span {{ char *low, *high; int written; }};
struct xev_span_list {{ long count; struct xev_span at[]; }};
/* Note n elements from p[first]. A list starts as a null pointer. */
static void *{add}(void *old, const volatile void *p, long size, long first, long n, int written) {{
  extern void *(realloc)(void *, size_t);
  extern void (abort)(void);
  struct xev_span_list *list = old;
  long count = list ? list->count : 0;
  if (!p || n <= 0) return list;
  if (!(count & (count - 1))) list = (realloc)(list, sizeof *list + (2 * count + 1) * sizeof *list->at);
  if (!list) (abort)();
  list->at[count].low = (char *)p + first * size;
  list->at[count].high = list->at[count].low + n * size;
  list->at[count].written = written;
  list->count = count + 1;
  return list;
}}
/* A device cannot hold spans that overlap in part, so it gets their union. Step 1 sends the unions,
   -1 takes them back, and 0 only says whether there is none. After -1 and 0 the list is gone. */
static int {join}(void *noted, int step) {{
  extern void (free)(void *);
  struct xev_span_list *list = noted;
  struct xev_span span;
  long count = list ? list->count : 0, gap, i, j;
  int apart = 1;
  for (gap = count; gap > 1;) {{
    gap = gap / 3 + 1;
    for (i = gap; i < count; i++) {{
      span = list->at[i];
      for (j = i; j >= gap && list->at[j - gap].low > span.low; j -= gap) list->at[j] = list->at[j - gap];
      list->at[j] = span;
    }}
  }}
  for (i = 0; i < count; i = j) {{
    span = list->at[i];
    for (j = i + 1; j < count && list->at[j].low < span.high; j++) {{
      if (list->at[j].high > span.high) span.high = list->at[j].high;
      span.written |= list->at[j].written;
      apart = 0;
    }}
    if (step && j > i + 1) {{
      char *bytes = span.low;
      long n = span.high - bytes;
      if (step > 0) {{
#pragma {enter}
        ;
      }} else if (span.written) {{
#pragma {leave}
        ;
      }} else {{
#pragma {release}
        ;
      }}
    }}
  }}
  if (step < 1) (free)(list);
  return apart;
}}
#endif
"""

_FORTRAN = """
! Note a span of memory. A list starts as 0, and then holds the address
! of a table, whose first column has the columns in use and in all.
subroutine {add}(list, start, length, written)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_intptr_t) :: list, start, length, n
  integer(c_intptr_t), pointer :: at(:, :), old(:, :)
  logical :: written
  if (start == 0 .or. length <= 0) return
  if (list == 0) then
    allocate (at(3, 16))
    at(1:2, 1) = [1, 16]
  else
    call c_f_pointer(transfer(list, c_null_ptr), at, [3, 1])
    n = at(2, 1)
    call c_f_pointer(transfer(list, c_null_ptr), at, [3_c_intptr_t, n])
    if (at(1, 1) == n) then
      old => at
      allocate (at(3, 2*n))
      at(:, 1:n) = old
      at(2, 1) = 2*n
      deallocate (old)
    end if
  end if
  n = at(1, 1) + 1
  at(1, 1) = n
  at(:, n) = [start, start + length, merge(1_c_intptr_t, 0_c_intptr_t, written)]
  list = transfer(c_loc(at(1, 1)), list)
end subroutine
! A device cannot hold spans that overlap in part, so it gets their
! union. Step 1 sends the unions, -1 takes them back, and 0 only clears
! `apart` if there is one. After -1 and 0 the list is gone.
subroutine {join}(list, step, apart)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_intptr_t) :: list, span(3), n, gap, i, j
  integer(c_intptr_t), pointer :: at(:, :)
  integer(c_int8_t), pointer :: bytes(:)
  integer :: step
  logical :: apart
  if (list == 0) return
  call c_f_pointer(transfer(list, c_null_ptr), at, [3, 1])
  n = at(2, 1)
  call c_f_pointer(transfer(list, c_null_ptr), at, [3_c_intptr_t, n])
  n = at(1, 1)
  gap = n
  do while (gap > 1)
    gap = gap/3 + 1
    do i = gap + 2, n
      span = at(:, i)
      do j = i, gap + 2, -gap
        if (at(1, j - gap) <= span(1)) exit
        at(:, j) = at(:, j - gap)
      end do
      at(:, j) = span
    end do
  end do
  j = 2
  do while (j < n)
    i = j
    span = at(:, i)
    do j = i + 1, n
      if (at(1, j) >= span(2)) exit
      span(2:3) = max(span(2:3), at(2:3, j))
    end do
    if (j == i + 1) cycle
    call c_f_pointer(transfer(span(1), c_null_ptr), bytes, [span(2) - span(1)])
    if (step == 0) then
      apart = .false.
    else if (step > 0) then
      !${enter}
      continue
    else if (span(3) /= 0) then
      !${leave}
      continue
    else
      !${release}
      continue
    end if
  end do
  if (step < 1) deallocate (at)
end subroutine
"""


def support_name(verb: str, site: Site) -> str:
    """Of `add` or `join`. In Fortran it is global, and so takes the name of the file's first own unit."""
    if site.is_c:
        return f"{PREFIX}s_{verb}"
    names = (unit.get("name", "").lower() for unit in site.program.root[0])
    first = next((name for name in names if name and not name.startswith(PREFIX)), "main")
    return f"{PREFIX}s_{verb}_{first}"[:63]


def support(site: Site) -> Edit:
    add, join = support_name("add", site), support_name("join", site)
    enter, leave, release = (
        Dialect(site).spell(what, ["bytes[0:n]" if site.is_c else "bytes"])
        for what in ("enter", "return", "release")
    )
    source = _C if site.is_c else _FORTRAN
    return site.support(add, source.format(add=add, join=join, enter=enter, leave=leave, release=release))
