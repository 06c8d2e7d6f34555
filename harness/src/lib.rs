//! Runs scenarios against an offline client and judges it.
