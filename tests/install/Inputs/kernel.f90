! The loop of kernel.c.
subroutine crossfade(mix, next, weight, n) bind(c)
  use iso_c_binding
  integer(c_long), value :: n
  real(c_float), value :: weight
  real(c_float) :: mix(n), next(n)
  integer(c_long) :: i
  do i = 1, n
    mix(i) = mix(i) + weight * (next(i) - mix(i))
  end do
end subroutine
