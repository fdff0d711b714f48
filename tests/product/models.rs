//! Models of other tools, end to end.
