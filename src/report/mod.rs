//! A suite as one HTML page.
