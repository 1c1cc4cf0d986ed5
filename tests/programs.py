"""Small programs that several test files share."""

SQUARES = """\
program squares
  implicit none
  integer :: a(10), i
  ! Fill the table.
  !$xev {directive}
  do i = 1, 10
    a(i) = i*i
  end do
  print *, a
end program squares
"""

NEST = """\
program nest
  implicit none
  integer :: a(7, 7), i, j, n
  n = 7
  {outer}
  do j = 1, n
    {inner}
    do i = 1, n
      a(i, j) = i - j
    end do
  end do
  print *, a
end program nest
"""

STYLESHEET = """\
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="identity.xsl"/>
  {templates}
</xsl:stylesheet>
"""
AFTER_TAG = "SgFortranDo[preceding-sibling::*[1]/SgPragma/@pragma='xev loop_tag']"


def squares(directive="loop unroll(4)"):
    return SQUARES.format(directive=directive)


def stylesheet(body, match=AFTER_TAG):
    return STYLESHEET.format(templates=f'<xsl:template match="{match}">{body}</xsl:template>')
