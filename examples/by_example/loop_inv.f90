program loop_inv
!$xev tgen variable(i_, i0_, i1_)
!$xev tgen list(stmt_)
!$xev tgen src begin
!$xev(.) loop inv
  do i_ = i0_, i1_
    call xev_exec(stmt_)
  end do
!$xev tgen src end
!$xev tgen dst begin
  do i_ = i1_, i0_, -1
    call xev_exec(stmt_)
  end do
!$xev tgen dst end
end program loop_inv
