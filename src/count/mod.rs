//! Exact counting and sampling of valid configurations.
