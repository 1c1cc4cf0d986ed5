from xevolver.api import Region, Rewrite, Site, rule


@rule("loop auto")
def auto(region: Region, site: Site) -> Rewrite:
    """Reorder, skew, tile and jam each nest as a cost model, or `xevolver tune`, finds best.

    do j = 1, n                            do j_tile ...; do i_tile ...; do k_tile ...
      do i = 1, n                            do j_block ..., 4; do k_block ..., 4
        c(i,j) = 0                   ->        b_kept = b(k_block,j_block); ...
        do k = 1, n                            do i_at = i_tile, min(i_tile + 255, n)
          c(i,j) = c(i,j) + a(i,k)*b(k,j)        c(i_at,j_block) = c(i_at,j_block) + a(i_at,k_block)*b_kept
                                                 ... 15 more copies

    Each value comes from the same operations in the same order. A nest with nothing to gain is left.
    """
    from ..schedule.nests import Nests  # It loads isl, which listing the rules need not wait for.

    replacing = dict(Nests(site).rewritten(region.statements))
    return site.copy(region.statements, replacing=replacing, is_only_copy=True) if replacing else None
