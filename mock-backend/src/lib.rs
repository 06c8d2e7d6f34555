//! A mock of the WLS backend.
