"""Float constants keep their bits on the way from XLA's LLVM to ours."""

import pytest

from lanewise._jax._llvm import _respell_floats


@pytest.mark.parametrize(
    ("constant", "bits"),
    [
        ("float 1.000000e-01", "i32 0x3DCCCCCD"),
        ("float f0xB95E8083", "i32 0xB95E8083"),
        ("float -0.000000e+00", "i32 0x80000000"),
        ("float -inf", "i32 0xFF800000"),
        ("float +qnan", "i32 0x7FC00000"),
        ("float -nan(0x5)", "i32 0xFFC00005"),
        ("float +snan(0x5)", "i32 0x7F800005"),
        ("double 1.000000e-01", "i64 0x3FB999999999999A"),
        ("double +qnan", "i64 0x7FF8000000000000"),
        ("half 3.300780e+00", "i16 0x429A"),
        ("bfloat 3.296870e+00", "i16 0x4053"),
    ],
)
def test_constant(constant, bits):
    real, (integer, value) = constant.split()[0], bits.split()
    expected = f"{real} bitcast ({integer} {int(value, 16)} to {real})"
    assert _respell_floats(f"store {constant}, ptr %x.1.2") == f"store {expected}, ptr %x.1.2"
