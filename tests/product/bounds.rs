//! Lower bounds against exact minima.
