! A rule that generates rules. Each directive
!     macro over(x) define(`sq(x)`, `x*x`)
! becomes a rule that expands the macro, and one that takes the directive away.
program macro
!$xev tgen clean
!$xev tgen list(parameters_) term
!$xev tgen var(call_, meaning_) term
!$xev tgen src begin
!$xev macro over(parameters_) define(call_, meaning_)
!$xev tgen end dst begin
!$xev tgen repeat
!$xev tgen var(parameters_) exp
!$xev tgen trans exp src(call_) dst(meaning_)
!$xev tgen forget(parameters_)
!$xev tgen list(any_clauses_) clause
!$xev tgen src begin
!$xev macro any_clauses_
!$xev tgen end dst begin
!$xev tgen end
!$xev tgen end
end program macro
