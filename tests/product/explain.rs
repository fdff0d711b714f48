//! `fastca explain`.
