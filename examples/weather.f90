! Four plain loops over daily rainfall. Each prints its result and its best time.
module rainfall
  implicit none
contains
  subroutine weekly_totals(weeks, days, n)
    integer, intent(in) :: n
    real, intent(out) :: weeks(n)
    real, intent(in) :: days(7, n)
    weeks = sum(days, dim=1)
  end subroutine

  integer function wettest(days, n)
    integer, intent(in) :: n
    real, intent(in) :: days(n)
    integer :: i
    real :: most
    wettest = 1
    most = days(1)
    do i = 2, n
      if (days(i) > most) then
        most = days(i)
        wettest = i
      end if
    end do
  end function

  integer function first_flood(days, n, limit)
    integer, intent(in) :: n
    real, intent(in) :: days(n), limit
    do first_flood = 1, n
      if (days(first_flood) > limit) exit
    end do
  end function

  integer function keep_wet(wet, days, n, limit) result(kept)
    integer, intent(in) :: n
    real, intent(inout) :: wet(n)
    real, intent(in) :: days(n), limit
    integer :: i
    kept = 0
    do i = 1, n
      if (days(i) > limit) then
        kept = kept + 1
        wet(kept) = days(i)
      end if
    end do
  end function
end module

program weather
  use iso_fortran_env, only: int64
  use rainfall
  implicit none
  character(*), parameter :: names(4) = [character(13) :: &
    'weekly_totals', 'wettest', 'first_flood', 'keep_wet']
  integer, parameter :: repeats = 20
  ! Volatile, so that no call is hoisted or dropped.
  integer, volatile :: weeks = 520, answer
  real, allocatable :: days(:), out(:)
  integer(int64) :: state, start, finish, rate, best
  integer :: i, kernel, batch

  allocate (days(7*weeks), out(7*weeks))
  state = 1
  do i = 1, size(days)
    state = mod(state*48271, 2147483647_int64)
    days(i) = real(mod(state, 4000_int64))/64
  end do
  days(3600) = 99

  do kernel = 1, size(names)
    best = huge(best)
    do batch = 1, 200
      call system_clock(start, rate)
      do i = 1, repeats
        answer = run(kernel, weeks)
      end do
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    print '(a, 2(1x, i0), a)', trim(names(kernel)), answer, best*10**9/rate/repeats, ' ns'
  end do
contains
  integer function run(which, n)
    integer, value :: which, n
    select case (which)
    case (1)
      call weekly_totals(out, days, n)
      run = int(out(n))
    case (2)
      run = wettest(days, 7*n)
    case (3)
      run = first_flood(days, 7*n, 90.0)
    case default
      run = keep_wet(out, days, 7*n, 30.0)
    end select
  end function
end program
