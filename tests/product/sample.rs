//! `fastca sample`.
