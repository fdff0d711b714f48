//! Algebraic constructions of covering arrays.
