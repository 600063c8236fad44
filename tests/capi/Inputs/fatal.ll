; Valid IR on which the back end gives up with a fatal error.
define void @f() gc "nonsense" {
  ret void
}
