//! Carrying a suite over to a changed model.
