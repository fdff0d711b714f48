//! Budgets, invalid values and saved progress.
