//! What the rules of a model imply.
