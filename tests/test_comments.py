"""No rule loses a comment, wherever in a nest it stands."""

import re
import subprocess

import pytest

FORTRAN = """\
subroutine s(a,b,n,m,f,x,y)
  real a(n,m), b(n,m), x, y
  logical f
  ! C01
  !$xev loop RULE
  ! C02
  do j = 1, m ! C03
    ! C04
    do i = 1, n ! C05
      ! C06
      a(i,j) = x*y + i ! C07
      ! C08
      if (f) then ! C09
        ! C10
        b(i,j) = 1 ! C11
        ! C12
      else ! C13
        ! C14
        b(i,j) = 2
      end if ! C15
      ! C16
    end do ! C17
    ! C18
  end do ! C19
  ! C20
  do j = 1, m ! C21
    ! C22
    a(1,j) = 0 ! C23
    ! C24
  end do ! C25
  ! C26
end
"""
C = """\
void s(int n, int m, float a[restrict m][n], float b[restrict m][n], int f, float x, float y)
{
  // C01
#pragma xev loop RULE
  // C02
  for (int j = 0; j < m; j++) { // C03
    // C04
    for (int i = 0; i < n; i++) { // C05
      // C06
      a[j][i] = x*y + i; // C07
      // C08
      if (f) { // C09
        // C10
        b[j][i] = 1; // C11
        // C12
      } else { // C13
        // C14
        b[j][i] = 2;
      } // C15
      // C16
    } // C17
    // C18
  } // C19
  // C20
  for (int j = 0; j < m; j++) { // C21
    // C22
    a[j][0] = 0; // C23
    // C24
  } // C25
  // C26
}
"""
CHAINS = """unroll(2); unroll_jam(2); interchange; tile(4,4); strip_mine(4); collapse(2); fuse; fission at(i);
    reverse; skew(1); unswitch; unswitch at(i); peel(1); peel(-1); split(3); hoist at(i); tile(4,4) | untile;
    unroll(2) at(i) | reroll at(i)"""


@pytest.mark.parametrize("chain", [chain.strip() for chain in CHAINS.split(";")])
@pytest.mark.parametrize(("name", "source"), [("a.f90", FORTRAN), ("a.c", C)], ids=["Fortran", "C"])
def test_every_comment_is_kept(workspace, name, source, chain):
    sentinel = "#pragma xev" if name == "a.c" else "!$xev"
    workspace.write(name, source.replace("RULE", chain.replace("|", f"\n{sentinel} loop")))
    assert workspace.drive("dst", "-t", name).exit_code == 0
    output = workspace.read(f"dst/{name}")
    assert set(re.findall(r"C\d\d", output)) == set(re.findall(r"C\d\d", source))
    assert output.count("C01") == 1
    assert re.search(r"^  (!|//) C01\n  (!|//) C02\n", output, re.M)
    subprocess.run(["gcc", "-fsyntax-only", f"dst/{name}"], check=True)
