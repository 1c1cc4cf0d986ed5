"""The procedures that a file gets for `Overlaps`. A span is the bytes that one data clause copies."""

from .dialect import Dialect

PREFIX = "xev_span"
MOST_SPANS = 256

_C = """
#ifndef XEV_SPAN
#include <stdarg.h>
#define XEV_SPAN(p, first, n) (const void *)(p), (long)sizeof *(p), (long)(first), (long)(n)
/* A device cannot hold spans that overlap in part, so it gets their union. The written ones come first.
   Step 1 sends the unions, -1 takes them back, and 0 only says whether there is none. */
static int xev_span_join(int step, int written, int count, ...) {{
  char *low[{most}], *high[{most}];
  int size[{most}], i, j, apart = 1;
  va_list spans;
  va_start(spans, count);
  for (i = 0; i < count; i++) {{
    char *p = (char *)va_arg(spans, const void *);
    long bytes = va_arg(spans, long), first = va_arg(spans, long), n = va_arg(spans, long);
    size[i] = p && n > 0;
    low[i] = size[i] ? p + first * bytes : p;
    high[i] = size[i] ? low[i] + n * bytes : p;
  }}
  va_end(spans);
  for (i = count - 1; i > 0; i--) {{
    for (j = i - 1; j >= 0; j--) {{
      if (size[i] && size[j] && low[i] < high[j] && low[j] < high[i]) {{
        low[j] = low[i] < low[j] ? low[i] : low[j];
        high[j] = high[i] > high[j] ? high[i] : high[j];
        size[j] += size[i];
        size[i] = apart = 0;
      }}
    }}
  }}
  for (i = 0; step && i < count; i++) {{
    char *bytes = low[i];
    long n = high[i] - bytes;
    if (size[i] > 1 && step > 0) {{
#pragma {enter}
      ;
    }} else if (size[i] > 1 && i < written) {{
#pragma {leave}
      ;
    }} else if (size[i] > 1) {{
#pragma {release}
      ;
    }}
  }}
  return apart;
}}
#endif
"""

_FORTRAN = """
! A device cannot hold spans that overlap in part, so it gets their
! union. The written ones come first. Step 1 sends the unions, -1 takes
! them back, and 0 only says whether there is none.
subroutine {name}(step, written, n, spans, apart)
  use, intrinsic :: iso_c_binding
  implicit none
  integer :: step, written, n, joined(n), i, j
  integer(c_intptr_t) :: spans(2, n), low(n), high(n)
  integer(c_int8_t), pointer :: bytes(:)
  logical :: apart
  low = spans(1, :)
  high = low + spans(2, :)
  joined = merge(1, 0, low /= 0 .and. high > low)
  do i = n, 2, -1
    do j = i - 1, 1, -1
      if (joined(i) == 0 .or. joined(j) == 0) cycle
      if (low(i) >= high(j) .or. low(j) >= high(i)) cycle
      low(j) = min(low(i), low(j))
      high(j) = max(high(i), high(j))
      joined(j) = joined(j) + joined(i)
      joined(i) = 0
    end do
  end do
  if (step == 0) apart = all(joined < 2)
  do i = 1, n
    if (step == 0 .or. joined(i) < 2) cycle
    call c_f_pointer(transfer(low(i), c_null_ptr), bytes, [high(i) - low(i)])
    if (step > 0) then
      !${enter}
      continue
    else if (i <= written) then
      !${leave}
      continue
    else
      !${release}
      continue
    end if
  end do
end subroutine
"""


def support(name: str, dialect: Dialect, is_c: bool) -> str:
    enter, leave, release = (
        dialect.spell(what, ["bytes[0:n]" if is_c else "bytes"]) for what in ("enter", "return", "release")
    )
    source = _C if is_c else _FORTRAN
    return source.format(name=name, most=MOST_SPANS, enter=enter, leave=leave, release=release)
