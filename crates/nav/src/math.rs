//! Arithmetic that gives the same bits on every platform.
//!
//! The standard library leaves `sin`, `exp`, `powi` and their like to the platform, so `clippy.toml` forbids them.
//! Call `libm` instead. Square roots and the four basic operations are exact everywhere.

/// Multiplies a value by itself, in place of `powi(2)`.
#[inline]
pub fn square<T: Copy + std::ops::Mul<Output = T>>(value: T) -> T {
    value * value
}
